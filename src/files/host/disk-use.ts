import type { BigIntStats } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { LIMITS } from '../../core/limits.ts';
import { timestamp } from '../../core/time.ts';
import { isFault } from '../faults.ts';
import { Folder, HAS_DESCRIPTOR_PATHS } from './folder.ts';
import { nameFromBytes } from './names.ts';
import { PATIENT } from './system-calls.ts';

export interface Measured {
  /** What it takes of the disk, so less than its size for a sparse file. */
  bytes: number;
  /** False if a part could not be read or lay beyond the limits, so that it takes at least this much. */
  complete: boolean;
  measured_at: string;
}

interface Known {
  last?: Measured;
  freshUntil: number;
  measuring?: Promise<void>;
}

const BLOCK_BYTES = 512;
const PATIENCE_MS = 2000;
// So that a huge folder is measured for a twentieth of the time at most.
const REST_FACTOR = 20;

/** How much of the disk host folders take. They are measured one at a time, and only when asked for. */
export class DiskUse {
  readonly #known = new Map<string, Known>();
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #closing = new AbortController();

  /** If measuring takes long, this gives the last figure meanwhile, or null if there is none yet. */
  async of(path: string): Promise<Measured | null> {
    const known = this.#known.get(path) ?? { freshUntil: 0 };
    this.#known.set(path, known);
    if (performance.now() >= known.freshUntil)
      known.measuring ??= this.#turns.add(() => this.#renew(path, known));
    await Promise.race([known.measuring, sleep(PATIENCE_MS, 0, { ref: false })]);
    return known.last ?? null;
  }

  close(): void {
    this.#closing.abort();
  }

  async #renew(path: string, known: Known): Promise<void> {
    const started = performance.now();
    known.last = await measure(path, this.#closing.signal);
    const now = performance.now();
    known.freshUntil = now + Math.max(LIMITS.diskUseSeconds * 1000, REST_FACTOR * (now - started));
    known.measuring = undefined;
  }
}

/** As du counts, by descriptor and never through a link. It never fails, and a missing folder is empty. */
export async function measure(path: string, signal?: AbortSignal): Promise<Measured> {
  const linked = new Set<bigint>();
  let [bytes, entries, complete] = [0, 0, HAS_DESCRIPTOR_PATHS];

  function count(stats: BigIntStats): void {
    if (stats.nlink > 1 && !stats.isDirectory()) {
      if (linked.has(stats.ino)) return;
      if (linked.size < LIMITS.diskUseHardLinks) linked.add(stats.ino);
    }
    bytes += Number(stats.blocks) * BLOCK_BYTES;
  }

  function missed(error: unknown): undefined {
    if (!isFault(error, 'ENOENT')) complete = false;
  }

  async function walk(opening: Promise<Folder>, depth: number): Promise<void> {
    const folder = await opening;
    try {
      // Latin-1 keeps the bytes of a name that is not UTF-8.
      for await (const entry of await opendir(folder.path, { encoding: 'latin1', bufferSize: 256 })) {
        if (++entries > LIMITS.diskUseEntries || signal?.aborted) {
          complete = false;
          return;
        }
        const name = nameFromBytes(Buffer.from(entry.name, 'latin1'));
        const stats = await folder.lstat(name).catch(missed);
        if (stats) count(stats);
        if (!stats?.isDirectory()) continue;
        if (depth < LIMITS.diskUseDepth) await walk(folder.enter(name), depth + 1).catch(missed);
        else complete = false;
      }
    } finally {
      await folder.close();
    }
  }

  // Without descriptors' paths, a container could lead the walk out of the folder.
  if (HAS_DESCRIPTOR_PATHS) await walk(Folder.root(PATIENT, path), 0).catch(missed);
  return { bytes, complete, measured_at: timestamp() };
}
