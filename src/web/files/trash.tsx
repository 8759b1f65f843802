import { useInfiniteQuery } from '@tanstack/react-query';
import { Trash2, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { isApiError } from '../../client/index.ts';
import type { TrashItem } from '../../files/deletions.ts';
import { berth, useAction } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Actions } from '../ui/menu.tsx';
import { ShowMore } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import { Empty } from '../ui/page.tsx';
import { toast } from '../ui/toast.tsx';
import { isTaken, NameDialog } from './dialogs.tsx';
import styles from './files.module.css';
import { Header } from './header.tsx';
import { useListing } from './listing.ts';
import { iconOf, useNames } from './names.ts';
import { usePastWords } from './past/words.ts';
import { childOf, freeName, nameOf, parentOf } from './paths.ts';
import { hrefOf } from './place.ts';
import { useFileWords } from './words.ts';

const POLL_MS = 10_000;
const ROWS_AT_ONCE = 100;

/** The trash of the home, shared folder or project at `path`. */
export function Trash({ path }: { path: string }): ReactNode {
  const [words, format, nameFor] = [useFileWords(), useFormat(), useNames()];
  const past = usePastWords();
  const { writable, area } = useListing(path, 'folders').data ?? {};
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  const [blocked, setBlocked] = useState<TrashItem>();
  const trash = useInfiniteQuery({
    queryKey: ['files', 'trash', path],
    queryFn: ({ pageParam }) => berth.trash.list(path, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ items, truncated }) => (truncated ? items.at(-1)?.id : undefined),
    refetchInterval: ({ state: { error } }) => (!error || isApiError(error, 'unreachable')) && POLL_MS,
    gcTime: 0,
  });
  const items = trash.data?.pages.flatMap((page) => page.items) ?? [];

  async function putBack({ id }: TrashItem, to?: string): Promise<void> {
    const restored = await berth.trash.restore({ path, id, to });
    toast(words.restored(words.quoted(nameOf(restored.path))));
  }
  const restore = useAction((item: TrashItem) =>
    putBack(item).catch((error: unknown) => {
      if (!isTaken(error)) throw error;
      setBlocked(item);
    }),
  );
  const erase = (title: string, id?: string): void =>
    confirm({
      title,
      description: words.noWayBack,
      submit: words.erase,
      danger: true,
      action: () => berth.trash.empty(path, id),
    });

  return (
    <>
      <Header path={path} title={words.trash} locked={writable === false}>
        {writable && items.length > 0 && (
          <Button small tone="danger" onClick={() => erase(words.emptyTrashTitle)}>
            {words.emptyTrash}
          </Button>
        )}
      </Header>
      <div className={styles.scrolls}>
        <Loaded query={trash}>
          {() => (
            <List empty={<Empty icon={Trash2} title={words.trashIsEmpty} description={words.trashKeeps} />}>
              {items.slice(0, rows).map((item) => {
                const name = nameOf(item.path);
                const detail = [
                  nameFor(parentOf(item.path)),
                  format.relative(item.deleted_at),
                  item.deleted_by,
                ];
                const forGood = (): void => erase(words.eraseTitle(words.quoted(name)), item.id);
                return (
                  <Row
                    key={item.id}
                    icon={iconOf(item.path, item.type)}
                    title={name}
                    detail={detail.filter(Boolean).join(' · ')}
                  >
                    {writable && (
                      <>
                        <Button
                          small
                          icon={Undo2}
                          aria-label={`${words.restore} ${name}`}
                          busy={restore.isPending && restore.variables.id === item.id}
                          onClick={() => restore.mutate(item)}
                        >
                          {words.restore}
                        </Button>
                        <Actions
                          name={name}
                          items={[{ label: words.erase, icon: Trash2, danger: true, onSelect: forGood }]}
                        />
                      </>
                    )}
                  </Row>
                );
              })}
            </List>
          )}
        </Loaded>
        {(rows < items.length || trash.hasNextPage) && (
          <ShowMore
            busy={trash.isFetchingNextPage}
            onClick={() => {
              setRows(rows + ROWS_AT_ONCE);
              if (rows >= items.length) void trash.fetchNextPage();
            }}
          />
        )}
        {items.length > 0 && <small>{words.trashKeeps}</small>}
        {area?.has_snapshots && (
          <Note
            action={
              <Button asChild small>
                <Link href={hrefOf(path, { snapshot: 'latest' })}>{past.earlier}</Link>
              </Button>
            }
          >
            {past.notInTrash}
          </Note>
        )}
      </div>
      {blocked && (
        <NameDialog
          title={words.restoreAs}
          submit={words.restore}
          name={freeName(nameOf(blocked.path), new Set(), blocked.type === 'directory')}
          onSubmit={(name) => putBack(blocked, childOf(parentOf(blocked.path), name))}
          onClose={() => setBlocked(undefined)}
        />
      )}
    </>
  );
}
