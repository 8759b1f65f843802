import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { InstalledTool, ReleaseChoice } from '../../../packages/github/tools.ts';
import { berth } from '../../api.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Input } from '../../ui/field.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Badge } from '../../ui/note.tsx';
import { useChange } from './changes.tsx';
import styles from './packages.module.css';
import { useToolWords } from './tool-words.ts';
import { usePackageWords } from './words.ts';

interface Props {
  /** With none, it asks for one. */
  name: string | undefined;
  tools: InstalledTool[];
  onClose(): void;
}

export function ReleasePicker({ name: given, tools, onClose }: Props): ReactNode {
  const words = useToolWords();
  const { installing } = usePackageWords();
  const change = useChange();
  const [name, setName] = useState(given);
  const current = tools.find((tool) => tool.name === name?.toLowerCase())?.version;
  function install(tag?: string): void {
    const spec = tag ? `${name}@${tag}` : `${name}`;
    onClose();
    void change(installing(spec), (watching) => berth.packages.install([`github:${spec}`], watching));
  }
  return (
    <Dialog
      title={given ? words.releasesOf(given) : words.add}
      description={words.trust}
      wide
      onClose={onClose}
    >
      {!given && (
        <form
          className={styles.line}
          onSubmit={(event) => {
            event.preventDefault();
            setName(repositoryIn(String(new FormData(event.currentTarget).get('name'))));
          }}
        >
          <Input label={words.repository} name="name" placeholder="cli/cli" verbatim />
          <Button type="submit">{words.showReleases}</Button>
        </form>
      )}
      {name && <Releases name={name} current={current} onPick={install} />}
    </Dialog>
  );
}

function Releases(props: {
  name: string;
  current: string | undefined;
  onPick(tag?: string): void;
}): ReactNode {
  const { name, current, onPick } = props;
  const words = useToolWords();
  const { install } = usePackageWords();
  const format = useFormat();
  // GitHub allows few requests.
  const query = useQuery({
    queryKey: ['computer', 'releases', name],
    queryFn: () => berth.packages.releases(name),
    staleTime: 'static',
    gcTime: 0,
  });
  const newest = (
    <Row key="" title={words.newest} detail={words.newestLead}>
      <Button small tone="primary" aria-label={`${install}: ${words.newest}`} onClick={() => onPick()}>
        {install}
      </Button>
    </Row>
  );
  const row = ({ tag, date, prerelease, asset }: ReleaseChoice): ReactNode => (
    <Row
      key={tag}
      title={tag}
      badges={
        <>
          {tag === current && <Badge tone="good">{words.current}</Badge>}
          {prerelease && <Badge tone="accent">{words.prerelease}</Badge>}
        </>
      }
      detail={`${format.relative(date)} · ${asset ? format.bytes(asset.size) : words.noBuild}`}
    >
      {asset && (
        <Button small aria-label={`${install} ${tag}`} onClick={() => onPick(tag)}>
          {install}
        </Button>
      )}
    </Row>
  );
  return (
    <Loaded query={query}>
      {({ releases }) => (
        <List empty={words.noReleases}>
          {[...(releases.some(({ asset }) => asset) ? [newest] : []), ...releases.map(row)]}
        </List>
      )}
    </Loaded>
  );
}

/** People paste the address of its page. */
function repositoryIn(typed: string): string {
  const inAddress = /github\.com\/([^/]+\/[^/?#]+)/i.exec(typed)?.[1]?.replace(/\.git\s*$/, '');
  return (inAddress ?? typed).trim().replace(/^github:/, '');
}
