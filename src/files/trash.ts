import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import type { Owner } from '../core/owner.ts';
import type { MountArea } from '../namespace/view.ts';
import type { EntryType } from './backend.ts';
import type { Ballast } from './ballast.ts';
import { isFault } from './faults.ts';
import type { Existing } from './files.ts';
import { HostBackend } from './host/backend.ts';
import { metered, type Room } from './room.ts';
import { eraseTree, renameOrCopy } from './transfer.ts';
import type { Place } from './walk.ts';

export interface TrashNote {
  /** Where it was, from the root of its mount, so that this outlasts a rename. */
  segments: string[];
  type: EntryType;
  size: number;
  deleted_by: string;
}

export interface TrashOptions {
  owner: Owner;
  ballast: Ballast;
  /** For what is copied into the trash from a linked directory, and so is new to the data folder's disk. */
  trashRoomOf?(areaId: string): Room;
  /** Removes a name from a host folder as root, for what `sudo` made. */
  eraseAsRoot(folder: string, name: string): Promise<void>;
}

// An id starts with its time, so that ids sort by age and the sweep has no note to read.
const ID = /^(\d{13})-\w+$/;

/** What the file tools deleted from one mount. Each item lies under its id, beside a note `<id>.json`. */
export class Trash {
  readonly #area: MountArea;
  readonly #folder: string;
  readonly #store: HostBackend;
  readonly #options: TrashOptions;

  constructor(area: MountArea & { backstage: string }, options: TrashOptions) {
    this.#area = area;
    this.#folder = join(area.backstage, 'trash');
    this.#store = new HostBackend({ root: this.#folder, owner: options.owner });
    this.#options = options;
  }

  /** For listing and erasing alone, which need no mount. */
  static at(id: string, backstage: string, options: TrashOptions): Trash {
    return new Trash({ kind: 'mount', id, at: '/', source: backstage, backstage, writable: true }, options);
  }

  static deletedAt(id: string): Date {
    return new Date(Number(ID.exec(id)?.[1]));
  }

  static newId(): string {
    return `${Date.now()}-${newId(6)}`;
  }

  async put(id: string, item: Existing, userId: string, signal: AbortSignal): Promise<string> {
    const note: TrashNote = {
      segments: item.segments,
      type: item.stat.type,
      size: item.stat.size,
      deleted_by: userId,
    };
    const { ballast } = this.#options;
    const room = this.#area.linked && this.#options.trashRoomOf?.(this.#area.id);
    try {
      // The note comes first: after a crash one with no item is harmless, and an item with none is not.
      await ballast.lend(async () => {
        await mkdir(this.#folder, { recursive: true });
        await writeFile(this.#noteFile(id), JSON.stringify(note), { flush: true });
      });
      await renameOrCopy(
        () => ballast.lend(() => this.#mount(signal).rename(item.segments, [id], this.#store)),
        item,
        { ...this.#place(id, item.path), backend: room ? metered(this.#store, room) : this.#store },
      );
      return id;
    } catch (error) {
      if (!(await this.ids()).includes(id)) await rm(this.#noteFile(id), { force: true });
      throw error;
    }
  }

  async takeOut(id: string, to: Place, signal: AbortSignal): Promise<void> {
    await renameOrCopy(
      () => this.#store.rename([id], to.segments, this.#mount(signal)),
      this.#place(id, to.path),
      to,
    );
    await rm(this.#noteFile(id), { force: true });
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    return (await this.#names())
      .filter((name) => ID.test(name))
      .sort()
      .reverse();
  }

  async note(id: string): Promise<TrashNote> {
    if (ID.test(id)) {
      const text = await readFile(this.#noteFile(id), 'utf8').catch(() => undefined);
      if (text) return JSON.parse(text);
    }
    throw new BerthError('not_found', 'There is no such item in this trash. List it to see the ids.');
  }

  async erase(id: string): Promise<void> {
    await eraseFromHost(this.#folder, id, this.#options);
    await rm(this.#noteFile(id), { force: true });
  }

  /**
   * Erases an item without its lock. It is renamed first, so a restore gets all of it or nothing, and to a name
   * that has long expired, so the sweep finishes what a crash cuts short.
   */
  async purge(id: string): Promise<void> {
    const doomed = `${'0'.repeat(13)}-${newId(6)}`;
    try {
      await this.#options.ballast.lend(() => rename(join(this.#folder, id), join(this.#folder, doomed)));
    } catch (error) {
      if (isFault(error, 'ENOENT')) return;
      throw error;
    }
    await rm(this.#noteFile(id), { force: true });
    await this.erase(doomed);
  }

  /** True if there was any. */
  async eraseExpired(): Promise<boolean> {
    const oldest = Date.now() - LIMITS.trashDays * 24 * 3600_000;
    const ids = new Set((await this.#names()).map((name) => name.replace(/\.json$/, '')));
    const expired = [...ids].filter((id) => Trash.deletedAt(id).getTime() < oldest);
    for (const id of expired) await this.erase(id);
    return expired.length > 0;
  }

  #names(): Promise<string[]> {
    return readdir(this.#folder).catch((error: unknown) => {
      if (isFault(error, 'ENOENT')) return [];
      throw error;
    });
  }

  #noteFile(id: string): string {
    return join(this.#folder, `${id}.json`);
  }

  /** `path` is what an error calls it. */
  #place(id: string, path: string): Place {
    return { area: this.#area, backend: this.#store, segments: [id], path };
  }

  #mount(signal: AbortSignal): HostBackend {
    const { source: root, linked } = this.#area;
    return new HostBackend({ root, linked, owner: this.#options.owner, signal });
  }
}

/** Removes a name for good from a folder that no container has mounted. */
export async function eraseFromHost(folder: string, name: string, options: TrashOptions): Promise<void> {
  const area = { kind: 'mount', id: name, at: '/', source: folder, writable: true } as const;
  const backend = new HostBackend({ root: folder, owner: options.owner });
  await eraseTree({ area, backend, segments: [name], path: '/' }).catch(() =>
    options.eraseAsRoot(folder, name),
  );
}
