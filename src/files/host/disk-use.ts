import type { BigIntStats } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { LIMITS } from '../../core/limits.ts';
import { isFault } from '../faults.ts';
import { BLOCK_BYTES, Folder, HAS_DESCRIPTOR_PATHS } from './folder.ts';
import { nameFromBytes } from './names.ts';
import { PATIENT } from './system-calls.ts';

export interface Measured {
  /** What it takes of the disk, so less than its size for a sparse file. */
  bytes: number;
  /** False if a part could not be read or lay beyond the limits, so that it takes at least this much. */
  complete: boolean;
}

// Enough to hide the trips through the thread pool, and few enough not to hold up its other work.
const NAMES_AT_ONCE = 32;

/**
 * As du counts, by descriptor and never through a link, except that an empty entry counts too. With `only`, that
 * one name in the folder is measured. It never fails, and a missing folder is empty.
 */
export async function measure(path: string, signal?: AbortSignal, only?: string): Promise<Measured> {
  const linked = new Set<bigint>();
  let [bytes, entries, complete] = [0, 0, HAS_DESCRIPTOR_PATHS];

  function count(stats: BigIntStats): void {
    if (stats.nlink > 1 && !stats.isDirectory()) {
      if (linked.has(stats.ino)) return;
      if (linked.size < LIMITS.diskUseHardLinks) linked.add(stats.ino);
    }
    bytes += Math.max(Number(stats.blocks) * BLOCK_BYTES, LIMITS.diskEntryBytes);
  }

  function missed(error: unknown): undefined {
    if (!isFault(error, 'ENOENT')) complete = false;
  }

  async function visit(folder: Folder, names: string[], depth: number): Promise<void> {
    const found = await Promise.all(names.map((name) => folder.lstat(name).catch(missed)));
    for (const [index, name] of names.entries()) {
      const stats = found[index];
      if (stats) count(stats);
      if (!stats?.isDirectory()) continue;
      if (depth < LIMITS.diskUseDepth) await walk(folder.enter(name), depth + 1).catch(missed);
      else complete = false;
    }
  }

  async function walk(opening: Promise<Folder>, depth: number): Promise<void> {
    const folder = await opening;
    try {
      if (depth === 0 && only !== undefined) return await visit(folder, [only], depth);
      const names: string[] = [];
      // Latin-1 keeps the bytes of a name that is not UTF-8.
      for await (const entry of await opendir(folder.path, { encoding: 'latin1', bufferSize: 256 })) {
        if (++entries > LIMITS.diskUseEntries || signal?.aborted) {
          complete = false;
          return;
        }
        names.push(nameFromBytes(Buffer.from(entry.name, 'latin1')));
        if (names.length === NAMES_AT_ONCE) await visit(folder, names.splice(0), depth);
      }
      await visit(folder, names, depth);
    } finally {
      await folder.close();
    }
  }

  // Without descriptors' paths, a container could lead the walk out of the folder.
  if (HAS_DESCRIPTOR_PATHS) await walk(Folder.root(PATIENT, path), 0).catch(missed);
  return { bytes, complete };
}
