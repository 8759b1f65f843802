import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { KIB } from '../core/limits.ts';
import { isFault } from './faults.ts';

const BALLAST_BYTES = 256 * KIB;

/** Disk space that is held back in a file, because a start or a delete needs a little, and most of all on a full disk. */
export class Ballast {
  readonly #file: string;
  #borrowers = 0;

  constructor(file: string) {
    this.#file = file;
  }

  /** If `work` finds the disk full, it is run once more without the ballast. */
  lend<T>(work: () => Promise<T>): Promise<T> {
    return this.#borrow(() =>
      work().catch((error: unknown) => {
        if (!isFault(error, 'ENOSPC', 'EDQUOT')) throw error;
        return this.without(work);
      }),
    );
  }

  /** For work that cannot be run twice. */
  without<T>(work: () => Promise<T>): Promise<T> {
    rmSync(this.#file, { force: true });
    return this.#borrow(work);
  }

  async #borrow<T>(work: () => Promise<T>): Promise<T> {
    this.#borrowers++;
    try {
      return await work();
    } finally {
      if (--this.#borrowers === 0) this.#refill();
    }
  }

  /** Takes as much as fits. Random, since a disk that compresses would keep no room for zeros. */
  #refill(): void {
    const missing = BALLAST_BYTES - (statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0);
    try {
      if (missing > 0) appendFileSync(this.#file, randomBytes(missing), { mode: 0o600 });
    } catch (error) {
      if (!isFault(error, 'ENOSPC', 'EDQUOT')) throw error;
    }
  }
}
