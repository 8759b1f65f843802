import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { FilePlus, FolderInput, History, ListPlus, Pencil, Trash2, Undo2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { isApiError } from '../../../client/index.ts';
import type { MemoryChange } from '../../../files/memory.ts';
import { berth, useAction } from '../../api.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Loading } from '../../ui/loading.tsx';
import { NextPage } from '../../ui/more.tsx';
import { Badge } from '../../ui/note.tsx';
import { Empty } from '../../ui/page.tsx';
import { toast } from '../../ui/toast.tsx';
import { useHistoryWords } from './history-words.ts';

const Difference = lazy(async () => ({ default: (await import('./difference.tsx')).Difference }));

const PAGE_CHANGES = 25;
const ICONS = { create: FilePlus, write: Pencil, append: ListPlus, move: FolderInput, delete: Trash2 };

/** The changes to a memory store, a folder in it or one note. */
export function MemoryHistory({ path, writable }: { path: string; writable: boolean }): ReactNode {
  const words = useHistoryWords();
  const query = useInfiniteQuery({
    queryKey: ['memory-history', path],
    queryFn: ({ pageParam }) => berth.memory.history({ path, limit: PAGE_CHANGES, before: pageParam }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ changes, truncated }) => (truncated ? changes.at(-1)?.id : undefined),
    gcTime: 0,
  });
  const changes = query.data?.pages.flatMap((page) => page.changes) ?? [];
  // Newest first, so an undo that was undone in turn is known before it is met.
  const undone = new Set<string>();
  for (const { id, undoes } of changes) if (undoes && !undone.has(id)) undone.add(undoes);
  for (const { id, partly_undone } of changes) if (partly_undone) undone.delete(id);
  return (
    <Loaded query={query}>
      {() => (
        <div className="stack">
          <List empty={<Empty icon={History} title={words.none} description={words.about} />}>
            {changes.map((change) => (
              <Change key={change.id} change={change} undone={undone.has(change.id)} writable={writable} />
            ))}
          </List>
          <NextPage query={query} />
        </div>
      )}
    </Loaded>
  );
}

function Change({
  change,
  undone,
  writable,
}: {
  change: MemoryChange;
  undone: boolean;
  writable: boolean;
}): ReactNode {
  const { id, action, type, path, from, author, changed_at, undoes } = change;
  const words = useHistoryWords();
  const format = useFormat();
  const [shown, setShown] = useState(false);
  const title = words.did[action](inStore(path), inStore(from ?? ''));
  const byline = `${author} · ${format.moment(changed_at)}`;
  const take = (force: boolean) => berth.memory.undo(id, { force }).then(() => toast(words.done));
  const undo = useAction(() =>
    take(false).catch((error: unknown) => {
      if (!isApiError(error, 'conflict') || !error.details?.can_force) throw error;
      confirm({ ...words.force, danger: true, action: () => take(true) });
    }),
  );
  return (
    <Row
      icon={undoes ? Undo2 : ICONS[action]}
      title={title}
      badges={undone ? <Badge>{words.undone}</Badge> : undoes && <Badge tone="accent">{words.byUndo}</Badge>}
      detail={byline}
    >
      {type === 'file' && action !== 'move' && (
        <Button small tone="ghost" onClick={() => setShown(true)}>
          {words.show}
        </Button>
      )}
      {writable && !undone && (
        <Button small busy={undo.isPending} onClick={() => undo.mutate()}>
          {words.undo}
        </Button>
      )}
      {shown && (
        <Dialog wide title={title} description={byline} onClose={() => setShown(false)}>
          <Texts id={id} />
        </Dialog>
      )}
    </Row>
  );
}

function Texts({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ['memory-change', id],
    queryFn: () => berth.memory.change(id),
    staleTime: 'static',
  });
  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={query}>
        {({ before, after }) => <Difference before={before ?? ''} after={after ?? ''} />}
      </Loaded>
    </Suspense>
  );
}

function inStore(path: string): string {
  return path.replace(/^(user|shared)-memory\//, '');
}
