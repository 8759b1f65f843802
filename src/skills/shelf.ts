import { existsSync, lstatSync, lutimesSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { systemCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';

/**
 * A tree's folder on the host, changed only by renames. Beside it, out of every mount, `<folder>.work` has:
 * - `scrap/`, with what is half made or half erased;
 * - `ready/<id>`, a whole skill that is to go in. Getting there commits it, so a start after a crash puts it in;
 * - `previous/<id>`, the version that was last replaced or deleted.
 */
export class Shelf {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Call this only while nothing else uses the folder. */
  recover(): void {
    for (const id of this.#names('ready')) attempt(() => this.#putIn(id));
    attempt(() => rmSync(join(`${this.folder}.work`, 'scrap'), { recursive: true, force: true }));
    const oldest = Date.now() - LIMITS.trashDays * 24 * 3600_000;
    for (const id of this.#names('previous')) {
      const kept = this.#at('previous', id);
      if (lstatSync(kept).mtimeMs < oldest) attempt(() => rmSync(kept, { recursive: true }));
    }
  }

  /** Gives `work` a path that nothing has yet, and erases whatever is left there afterwards. */
  async withScrap<T>(work: (path: string) => Promise<T>): Promise<T> {
    const path = this.#at('scrap', newId());
    try {
      return await work(path);
    } finally {
      await rm(path, { recursive: true, force: true });
    }
  }

  has(id: string): boolean {
    return lstatSync(join(this.folder, id), { throwIfNoEntry: false }) !== undefined;
  }

  hasPrevious(id: string): boolean {
    return this.#names('previous').includes(id);
  }

  /** The versions that `restore` can bring back, and when each was taken out. */
  previous(): { id: string; at: string }[] {
    return this.#names('previous').map((id) => ({
      id,
      at: lstatSync(this.#at('previous', id)).mtime.toISOString(),
    }));
  }

  async put(id: string, whole: string): Promise<void> {
    const ready = this.#at('ready', id);
    // One that the last start could not put in.
    rmSync(ready, { recursive: true, force: true });
    renameSync(whole, ready);
    try {
      this.#putIn(id);
    } catch (error) {
      // The caller hears that it failed, so the next start must not finish it.
      renameSync(ready, whole);
      throw error;
    }
    await this.#flush();
  }

  async remove(id: string): Promise<void> {
    this.#takeOut(id);
    await this.#flush();
  }

  /** The present version, if there is one, becomes the previous one. */
  restore(id: string): Promise<void> {
    return this.put(id, this.#at('previous', id));
  }

  /** Synchronous, so that no request finds the place empty between the two renames. */
  #putIn(id: string): void {
    if (this.has(id)) this.#takeOut(id);
    renameSync(this.#at('ready', id), join(this.folder, id));
  }

  #takeOut(id: string): void {
    // First, since it fails for a folder of somebody else's, and nothing is lost yet.
    lutimesSync(join(this.folder, id), new Date(), new Date());
    const previous = this.#at('previous', id);
    if (this.hasPrevious(id)) {
      const older = this.#at('scrap', newId());
      renameSync(previous, older);
      // What this fails to erase goes at the next start.
      rm(older, { recursive: true, force: true }).catch(() => undefined);
    }
    renameSync(join(this.folder, id), previous);
  }

  async #flush(): Promise<void> {
    const folder = await open(this.folder);
    await folder.sync().finally(() => folder.close());
  }

  #at(part: 'scrap' | 'ready' | 'previous', name: string): string {
    const parent = join(`${this.folder}.work`, part);
    // Not recursive, or a late install would make the folder of a deleted user again.
    for (const level of [dirname(parent), parent]) if (!existsSync(level)) mkdirSync(level);
    return join(parent, name);
  }

  #names(part: 'ready' | 'previous'): string[] {
    const parent = join(`${this.folder}.work`, part);
    return lstatSync(parent, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(parent) : [];
  }
}

/** What an admin copied in with sudo may be closed to Berth. It stays where it is, and Berth still starts. */
function attempt(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!systemCode(error)) throw error;
  }
}
