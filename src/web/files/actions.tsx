import { FolderInput, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { confirm } from '../ui/confirm.tsx';
import { Dialog } from '../ui/dialog.tsx';
import type { MenuItem } from '../ui/menu.tsx';
import { changeEach, deleteItem, type Item, move, moveItem } from './changes.ts';
import { MoveDialog, NameDialog } from './dialogs.tsx';
import type { Listing } from './listing.ts';
import { useNames } from './names.ts';
import { childOf, nameOf, parentOf } from './paths.ts';
import { MemoryHistory } from './viewer/history.tsx';
import { useFileWords } from './words.ts';

export interface FileActions {
  /** The one that is open, to be rendered. */
  dialog: ReactNode;
  deleting: boolean;
  rename(item: Item): void;
  move(items: Item[]): void;
  delete(items: Item[]): void;
  history(path: string, writable: boolean): void;
  /** The first three, for a menu. */
  changes(item: Item): MenuItem[];
}

/** What can be done to the items of one area. `follow` is told where an item went, or else where it was. */
export function useFileActions(area: Listing['area'], follow?: (path: string) => void): FileActions {
  const [words, common, nameFor] = [useFileWords(), useCommon(), useNames()];
  const [dialog, setDialog] = useState<ReactNode>();
  const close = (): void => setDialog(undefined);
  const what = (items: Item[]): string =>
    items.length === 1 && items[0] ? words.quoted(nameOf(items[0].path)) : words.items(items.length);

  async function deleteAll(items: Item[]): Promise<void> {
    await changeEach(items, deleteItem, { done: (done) => words.deleted(what(done)), undo: words.undo });
    if (items[0]) follow?.(parentOf(items[0].path));
  }
  const deletion = useAction(deleteAll);

  const actions: FileActions = {
    dialog,
    deleting: deletion.isPending,

    rename({ path }) {
      async function rename(name: string): Promise<void> {
        if (name === nameOf(path)) return;
        const to = await move(path, childOf(parentOf(path), name));
        follow?.(to);
      }
      setDialog(
        <NameDialog
          title={common.rename}
          submit={common.rename}
          name={nameOf(path)}
          onSubmit={rename}
          onClose={close}
        />,
      );
    },

    move(items) {
      const [first] = items;
      if (!first) return;
      const move = async (folder: string): Promise<void> => {
        const to = ({ path }: Item): string => childOf(folder, nameOf(path));
        const done = (moved: Item[]): string => words.moved(what(moved), nameFor(folder));
        await changeEach(items, (item) => moveItem(item.path, to(item)), { done, undo: words.undo });
        follow?.(to(first));
      };
      setDialog(
        <MoveDialog
          title={words.moveTitle(what(items))}
          from={parentOf(first.path)}
          onSubmit={move}
          onClose={close}
        />,
      );
    },

    delete(items) {
      if (area.has_trash || area.kind === 'memory') deletion.mutate(items);
      else
        confirm({
          title: words.eraseTitle(what(items)),
          description: words.noTrash,
          submit: words.erase,
          danger: true,
          action: () => deleteAll(items),
        });
    },

    history: (path, writable) =>
      setDialog(
        <Dialog title={words.historyOf(nameFor(path))} wide onClose={close}>
          <MemoryHistory path={path} writable={writable} />
        </Dialog>,
      ),

    changes: (item) => [
      { label: common.rename, icon: Pencil, onSelect: () => actions.rename(item) },
      { label: words.move, icon: FolderInput, onSelect: () => actions.move([item]) },
      { label: common.delete, icon: Trash2, danger: true, onSelect: () => actions.delete([item]) },
    ],
  };
  return actions;
}
