import { useQuery } from '@tanstack/react-query';
import { Copy, FileQuestion, FolderOpen, History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isApiError } from '../../../client/index.ts';
import type { PastEntry, SnapshotItem } from '../../../snapshots/members/past.ts';
import { berth, useAction } from '../../api.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox } from '../../ui/field.tsx';
import { Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Actions } from '../../ui/menu.tsx';
import { LongList } from '../../ui/more.tsx';
import { Badge, Note } from '../../ui/note.tsx';
import { Empty } from '../../ui/page.tsx';
import styles from '../files.module.css';
import { iconOf, useNames } from '../names.ts';
import { hiddenFiles } from '../order.ts';
import { childOf, freeName, nameOf, parentOf } from '../paths.ts';
import { hrefOf } from '../place.ts';
import { useFileWords } from '../words.ts';
import type { Restoring } from './restoring.ts';
import { usePastWords } from './words.ts';

interface Props {
  path: string;
  snapshot: SnapshotItem;
  writable: boolean | undefined;
  restoring: Restoring;
  /** The choice of a snapshot. */
  children: ReactNode;
}

const RANK = { missing: 0, changed: 1, present: 2 };

export function PastFolder({ path, snapshot, writable, restoring, children }: Props): ReactNode {
  const [words, past, format, nameFor] = [useFileWords(), usePastWords(), useFormat(), useNames()];
  const [asking, setAsking] = useState<string>();
  const showsHidden = hiddenFiles.use() === 'show';
  const listing = useQuery({
    queryKey: ['snapshots', 'files', snapshot.id, path],
    queryFn: ({ signal }) => berth.snapshots.files(snapshot.id, path, { signal }),
    // Each look starts a container.
    refetchOnWindowFocus: false,
  });
  const isFolder = listing.data?.type === 'directory';
  const entries = (listing.data?.entries ?? [])
    .filter(({ name, now }) => showsHidden || !isFolder || now !== 'present' || !name.startsWith('.'))
    .toSorted(
      (a, b) => RANK[a.now] - RANK[b.now] || Number(b.type === 'directory') - Number(a.type === 'directory'),
    );

  const restore = useAction((from: string) => restoring.restore({ snapshot: snapshot.id, path: from }));
  const copy = useAction(async ({ from, type }: { from: string; type: PastEntry['type'] }) => {
    const beside = writable
      ? await berth.files.list({ path: parentOf(from) }).catch(() => undefined)
      : undefined;
    const folder = beside ?? (await berth.files.list({ path: '~' }));
    const taken = new Set(folder.content?.entries.map(({ name }) => name));
    const name = taken.has(nameOf(from)) ? freeName(nameOf(from), taken, type === 'directory') : nameOf(from);
    await restoring.restore({
      snapshot: snapshot.id,
      path: from,
      to: childOf(folder.path, name),
      only_missing: true,
    });
  });

  function rowOf({ name, type, size, modified_ms, now }: PastEntry): ReactNode {
    const from = isFolder ? childOf(path, name) : path;
    const detail = [type === 'file' && format.bytes(size), format.moment(modified_ms)];
    return (
      <Row
        key={name}
        icon={iconOf(from, type)}
        title={name}
        href={type === 'directory' ? hrefOf(from, { snapshot: snapshot.id }) : undefined}
        badges={now !== 'present' && <Badge tone={now === 'missing' ? 'warn' : 'accent'}>{past[now]}</Badge>}
        detail={detail.filter(Boolean).join(' · ')}
      >
        {writable && now !== 'present' && (
          <Button
            small
            aria-label={`${words.restore} ${name}`}
            busy={restore.isPending && restore.variables === from}
            onClick={() => restore.mutate(from)}
          >
            {words.restore}
          </Button>
        )}
        <Actions
          name={name}
          items={[
            {
              label: writable ? past.copy : past.copyHome,
              icon: Copy,
              onSelect: () => copy.mutate({ from, type }),
            },
          ]}
        />
      </Row>
    );
  }

  return (
    <>
      <div className={styles.choices}>
        {children}
        {writable && isFolder && entries.length > 0 && (
          <Button tone="primary" icon={History} onClick={() => setAsking(path)}>
            {past.restoreFolder}
          </Button>
        )}
      </div>
      {restoring.progress && !asking && <Note tone="accent">{restoring.progress}</Note>}
      {isApiError(listing.error, 'not_found') ? (
        <Empty icon={FileQuestion} title={past.notThen} description={past.tryAnother} />
      ) : (
        <Loaded query={listing}>
          {() => (
            <LongList
              empty={<Empty icon={FolderOpen} title={past.emptyThen} description={past.tryAnother} />}
            >
              {entries.map(rowOf)}
            </LongList>
          )}
        </Loaded>
      )}
      {asking && (
        <FormDialog
          title={past.restoreTitle(words.quoted(nameFor(asking)))}
          description={past.restoreWhat(format.moment(snapshot.taken_at))}
          submit={words.restore}
          onSubmit={(fields) =>
            restoring.restore({ snapshot: snapshot.id, path: asking, only_missing: !fields.has('changed') })
          }
          onClose={() => setAsking(undefined)}
        >
          <Checkbox name="changed" label={past.alsoChanged} hint={past.alsoChangedHint} />
          {restoring.progress && <Note tone="accent">{restoring.progress}</Note>}
        </FormDialog>
      )}
    </>
  );
}
