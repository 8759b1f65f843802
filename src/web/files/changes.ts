import { isApiError } from '../../client/index.ts';
import { berth, refresh } from '../api.ts';
import { toast } from '../ui/toast.tsx';
import type { FolderEntry } from './listing.ts';
import { moveDrafts } from './viewer/drafts.ts';

export interface Item {
  path: string;
  type: FolderEntry['type'];
}

type Undo = () => Promise<unknown>;

/** Gives the way back, if there is one. */
export async function deleteItem({ path, type }: Item): Promise<Undo | undefined> {
  const { trash_id, change_id } = await berth.files.delete(path, { recursive: type === 'directory' });
  if (trash_id) return () => berth.trash.restore({ id: trash_id, path });
  return change_id ? () => berth.memory.undo(change_id) : undefined;
}

/** Gives where it is now. Unsaved text goes with it. */
export async function move(path: string, to: string): Promise<string> {
  const moved = await berth.files.move(path, to);
  moveDrafts(moved.from, moved.to);
  return moved.to;
}

export async function moveItem(path: string, to: string): Promise<Undo> {
  await move(path, to);
  return () => move(to, path);
}

/**
 * Changes each item, and offers to undo what was done. It stops at the first failure, which the rest would
 * most often share. What is gone already is passed over, so that a second try goes on where the first ended.
 */
export async function changeEach(
  items: Item[],
  change: (item: Item) => Promise<Undo | undefined>,
  words: { done(items: Item[]): string; undo: string },
): Promise<void> {
  const done: Item[] = [];
  const undos: Undo[] = [];
  let missing: unknown;
  try {
    for (const item of items) {
      try {
        const undo = await change(item);
        done.push(item);
        if (undo) undos.push(undo);
      } catch (error) {
        if (!isApiError(error, 'not_found')) throw error;
        missing = error;
      }
    }
    if (missing && done.length === 0) throw missing;
  } finally {
    const undo = { label: words.undo, onClick: () => void undoAll(undos) };
    if (done.length > 0) toast(words.done(done), undos.length > 0 ? undo : undefined);
  }
}

async function undoAll(undos: Undo[]): Promise<void> {
  const failures: Error[] = [];
  for (const undo of undos) await undo().catch((error: Error) => failures.push(error));
  if (failures[0]) toast(failures[0]);
  await refresh();
}
