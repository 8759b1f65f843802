import { type StatsFs, statfsSync, statSync } from 'node:fs';
import { LIMITS } from '../core/limits.ts';
import { type Allowance, bytesOf } from '../core/sizes.ts';

/** In bytes, of the disk that holds the data folder. */
export interface BoxSpace {
  total: number;
  free: number;
  reserve: number;
  /** The reserve has been reached, in bytes or in inodes, so members cannot write. */
  low: boolean;
}

type Reading = Pick<StatsFs, 'bsize' | 'blocks' | 'bavail' | 'files' | 'ffree'>;

/** The disks that members can fill: the data folder's, and the engine's if that is another. */
export class Volume {
  readonly #root: string;
  readonly #reserve: Allowance | undefined;
  readonly #last = new Map<string, Reading>();
  readonly #watched: string[];
  /** Whether the containers' own layers lie on the data folder's disk, on another in sight, or out of sight. */
  readonly layers: 'same' | 'other' | 'unseen';
  /** All that the disks have shrunk by since the start. Nobody can have written more than this has grown. */
  written = 0;
  /** All that they have grown by. */
  freed = 0;

  constructor(root: string, engineFolder: string | undefined, reserve: Allowance | undefined) {
    this.#root = root;
    this.#reserve = reserve;
    const device = deviceOf(engineFolder);
    this.layers = device === undefined ? 'unseen' : device === deviceOf(root) ? 'same' : 'other';
    this.#watched = engineFolder && this.layers === 'other' ? [root, engineFolder] : [root];
  }

  /** Brings `written` and `freed` up to date. */
  poll(): void {
    for (const path of this.#watched) {
      const [before, now] = [this.#last.get(path), statfsSync(path)];
      this.#last.set(path, now);
      if (!before) continue;
      this.written += shrinkage(before, now);
      this.freed += shrinkage(now, before);
    }
  }

  /** `spare` is what members may still write, and is negative inside the reserve. */
  space(): BoxSpace & { spare: number } {
    return spaceOf(statfsSync(this.#root), this.#reserve);
  }
}

export function spaceOf(reading: Reading, setting: Allowance | undefined): BoxSpace & { spare: number } {
  const { bsize, blocks, bavail, files, ffree } = reading;
  const [total, free] = [blocks * bsize, bavail * bsize];
  const reserve =
    setting === undefined
      ? Math.min(LIMITS.diskReserveBytes, Math.floor(total * LIMITS.diskReserveShare))
      : (bytesOf(setting, total) ?? 0);
  // Some file systems tell no size. A disk also fills by inodes, so the same share of those is kept.
  if (reserve === 0 || total === 0) return { total, free, reserve, low: false, spare: Infinity };
  const spare = Math.min(free, files > 0 ? Math.floor((total * ffree) / files) : free) - reserve;
  return { total, free, reserve, low: spare < 0, spare };
}

function shrinkage(before: Reading, now: Reading): number {
  const bytes = (before.bavail - now.bavail) * now.bsize;
  return Math.max(0, bytes) + Math.max(0, before.ffree - now.ffree) * LIMITS.diskEntryBytes;
}

function deviceOf(path: string | undefined): number | undefined {
  try {
    return path === undefined ? undefined : statSync(path).dev;
  } catch {
    return undefined;
  }
}
