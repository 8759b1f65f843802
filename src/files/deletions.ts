import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { childOf, quoted, shown } from '../namespace/paths.ts';
import type { Target } from '../namespace/router.ts';
import type { Area } from '../namespace/view.ts';
import type { EntryType } from './backend.ts';
import { faultAt } from './faults.ts';
import { existing, type Files, type Located } from './files.ts';
import { apartFromContent } from './locks.ts';
import { refuseRoot } from './move.ts';
import { eraseTree } from './transfer.ts';
import { Trash, type TrashOptions } from './trash.ts';

export interface TrashItem {
  id: string;
  path: string;
  type: EntryType;
  size: number;
  deleted_at: string;
  deleted_by: string | null;
}

export interface DeletionsOptions extends TrashOptions {
  usernameOf(id: string): string | undefined;
}

/** Deleting, and the way back, for one user. A `path` names a trash by being anywhere in its mount. */
export class Deletions {
  readonly #files: Files;
  readonly #userId: string;
  readonly #options: DeletionsOptions;

  constructor(files: Files, userId: string, options: DeletionsOptions) {
    this.#files = files;
    this.#userId = userId;
    this.#options = options;
  }

  async delete(path: string, recursive: boolean): Promise<{ deleted: Located; trashId: string | null }> {
    const deleted = await this.#files.locate(path, { follow: false });
    const id = Trash.newId();
    const work = async (): Promise<string | null> => {
      const item = existing(deleted);
      refuseRoot(item, 'deleted');
      if (
        item.stat.type === 'directory' &&
        !recursive &&
        (await item.backend.list(item.segments)).length > 0
      ) {
        throw faultAt(item.path, 'ENOTEMPTY');
      }
      const trash = this.#trashOf(item.area);
      if (trash && item.stat.type !== 'other') return trash.put(id, item, this.#userId, this.#files.signal);
      await eraseTree(item);
      return null;
    };
    const trashId = await this.#files.change([deleted], work, {
      locked: [deleted, inTrash(deleted, id)],
      seeThrough: true,
      access: recursive ? 'delete_tree' : 'write',
      withContent: recursive,
    });
    this.#files.roomOf(deleted.area)?.touch();
    return { deleted, trashId };
  }

  async list(path: string, before?: string): Promise<{ items: TrashItem[]; truncated: boolean }> {
    const { root, trash } = await this.#open(path);
    this.#files.permit(root.path, 'read');
    const ids = (await trash.ids()).filter((id) => before === undefined || id < before);
    const items: TrashItem[] = [];
    for (const id of ids.slice(0, LIMITS.listingEntries)) {
      const note = await trash.note(id).catch(() => undefined);
      if (!note || this.#files.hides(childOf(root.path, ...note.segments))) continue;
      items.push({
        id,
        path: shown(childOf(root.path, ...note.segments)),
        type: note.type,
        size: note.type === 'file' ? note.size : 0,
        deleted_at: Trash.deletedAt(id).toISOString(),
        deleted_by: this.#options.usernameOf(note.deleted_by) ?? null,
      });
    }
    return { items, truncated: ids.length > LIMITS.listingEntries };
  }

  /** Puts an item back where it was, or at `to` in the same mount. It never replaces anything. */
  async restore(path: string, id: string, to?: string): Promise<string> {
    const { root, trash } = await this.#open(path);
    const original = childOf(root.path, ...(await trash.note(id)).segments);
    if (to !== undefined) this.#files.permit(original, 'read');
    const place = await this.#files.locate(to ?? original, { follow: false });
    if (place.area.id !== root.area.id) {
      throw new BerthError(
        'invalid_input',
        `Give "to" a path inside ${quoted(root.path)}, and move it from there.`,
      );
    }
    const work = async (): Promise<void> => {
      // It may have been restored or erased during the wait for its lock.
      await trash.note(id);
      if (place.stat) {
        throw new BerthError(
          'conflict',
          `${quoted(place.path)} exists, and is never replaced. Restore with another "to".`,
          { details: { exists: true } },
        );
      }
      await trash.takeOut(id, place, this.#files.signal);
    };
    await this.#files.change([place], work, { locked: [place, inTrash(root, id)], seeThrough: true });
    this.#files.roomOf(root.area)?.touch();
    return shown(place.path);
  }

  /** Removes one item for good, or all of them. Gives how many. */
  async empty(path: string, id?: string): Promise<number> {
    const { root, trash } = await this.#open(path);
    if (id !== undefined) await trash.note(id);
    const work = async (): Promise<number> => {
      const ids = id === undefined ? await trash.ids() : [id];
      for (const each of ids) {
        this.#files.signal.throwIfAborted();
        await trash.erase(each);
        this.#files.roomOf(root.area)?.touch();
      }
      return ids.length;
    };
    return this.#files.change([root], work, { locked: [inTrash(root, id)], access: 'delete_tree' });
  }

  async #open(path: string): Promise<{ root: Located; trash: Trash }> {
    const { area } = await this.#files.locate(path);
    const trash = this.#trashOf(area);
    if (!trash)
      throw new BerthError('invalid_input', 'Only the home, shared folders and projects have a trash.');
    return { root: await this.#files.locate(area.at), trash };
  }

  #trashOf(area: Area): Trash | undefined {
    if (area.kind !== 'mount' || !area.backstage) return undefined;
    return new Trash({ ...area, backstage: area.backstage }, this.#options);
  }
}

/** The lock of one item in the trash of a place's mount, or of that whole trash. */
function inTrash({ area, path }: Target, id?: string): Target {
  return apartFromContent({ area, path, segments: [] }, 'trash', ...(id === undefined ? [] : [id]));
}
