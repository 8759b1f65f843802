import { useQuery } from '@tanstack/react-query';
import { Folder, FolderKanban, User } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DiskEntry } from '../../disk/report.ts';
import type { DiskListing } from '../../http/routes/disk.ts';
import { berth } from '../api.ts';
import { useDiskWords } from '../computer/disk-words.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Input, Select } from '../ui/field.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { facts } from './lists.ts';

const POLL_MS = 30_000;
const GB = 1e9;
const ICONS = { user: User, folder: Folder, project: FolderKanban };

export function Disk(): ReactNode {
  const query = useQuery({
    queryKey: ['admin', 'disk'],
    queryFn: () => berth.disk.list(),
    refetchInterval: POLL_MS,
  });
  return <Loaded query={query}>{(listing) => <Listing {...listing} />}</Loaded>;
}

function Listing({ entries, defaults, box }: DiskListing): ReactNode {
  const words = useDiskWords();
  const format = useFormat();
  const [edited, setEdited] = useState<DiskEntry>();
  const section = (kind: DiskEntry['kind'], description?: string): ReactNode => {
    const some = entries.filter((entry) => entry.kind === kind).sort((a, b) => b.used - a.used);
    return (
      some.length > 0 && (
        <Section title={words.kinds[kind]} description={description}>
          <List>
            {some.map((entry) => (
              <Entry key={entry.id} entry={entry} onEdit={() => setEdited(entry)} />
            ))}
          </List>
        </Section>
      )
    );
  };
  return (
    <>
      <Note tone={box.low ? 'bad' : undefined}>
        {words.box(format.bytes(box.free), format.bytes(box.total), format.bytes(box.reserve))}{' '}
        {box.low && words.low}
      </Note>
      {section('user', words.userLead)}
      {section('folder')}
      {section('project', words.projectLead)}
      {edited && <LimitDialog entry={edited} defaults={defaults} onClose={() => setEdited(undefined)} />}
    </>
  );
}

function Entry({ entry, onEdit }: { entry: DiskEntry; onEdit(): void }): ReactNode {
  const { kind, name, used, limit, parts, linked, counts_against, complete, measured_at } = entry;
  const words = useDiskWords();
  const format = useFormat();
  const amount = `${complete && measured_at ? '' : '≥ '}${format.bytes(used)}`;
  const unlimited = counts_against ? words.countsAgainst(counts_against) : words.none;
  return (
    <Row
      icon={ICONS[kind]}
      title={name}
      badges={limit !== null && used > limit && <Badge tone="bad">{words.over}</Badge>}
      detail={
        linked
          ? words.linked
          : facts(
              limit === null ? amount : words.usedOf(amount, format.bytes(limit)),
              limit === null && unlimited,
              parts.trash > 0 && words.inTrash(format.bytes(parts.trash)),
            )
      }
    >
      {!linked && (
        <Button small aria-label={words.limitOf(name)} onClick={onEdit}>
          {words.limit}
        </Button>
      )}
    </Row>
  );
}

interface DialogProps extends Pick<DiskListing, 'defaults'> {
  entry: DiskEntry;
  onClose(): void;
}

function LimitDialog({ entry, defaults, onClose }: DialogProps): ReactNode {
  const { kind, name, limit, override } = entry;
  const words = useDiskWords();
  const format = useFormat();
  const [choice, setChoice] = useState(override === null ? 'default' : override === 'none' ? 'none' : 'size');
  const standard = (bytes: number | null): string =>
    words.standard(bytes === null ? words.none : format.bytes(bytes));
  return (
    <FormDialog
      title={words.limitOf(name)}
      description={words.limitLead}
      submit={words.setLimit}
      onClose={onClose}
      onSubmit={({ text }) =>
        berth.disk.setLimit(entry, choice === 'size' ? Math.round(Number(text('size')) * GB) : choice)
      }
    >
      <Select
        label={words.limit}
        value={choice}
        onChange={({ target }) => setChoice(target.value)}
        options={{
          default: kind === 'project' ? words.ownersLimit : standard(defaults[kind]),
          size: words.ownSize,
          none: words.none,
        }}
      />
      {choice === 'size' && (
        <Input
          name="size"
          type="number"
          label={words.gigabytes}
          min={0.001}
          step="any"
          defaultValue={limit === null ? undefined : Number((limit / GB).toFixed(3))}
        />
      )}
    </FormDialog>
  );
}
