import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import { BerthError, explain, hasCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { HOUR_MS } from '../core/time.ts';
import type { Database } from '../store/database.ts';
import { type Progress, progressOf, type Work } from './job.ts';
import { closingPart, type Part, type Person, partsOf } from './parts.ts';
import { type Archive, TOP, type Watch } from './restic/archive.ts';
import type { Note, Snapshot } from './restic/snapshot.ts';

export interface Round {
  id: string;
  taken_at: string;
  parts: number;
  /** Of the files in it. What the repository had already was not stored again. */
  bytes: number;
}

export interface Saver {
  save(part: Part, note: Pick<Note, 'round' | 'reason'>, watch: Watch): Promise<Snapshot>;
}

const MOST_FAILURES = 3;
const PASSES = 3;

/** Saves every part of the box or of one person, and then the records. One part's failure does not stop the others. */
export async function takeRound(
  { db, data }: { db: Database; data: DataFolder },
  saver: Saver,
  { reason, person }: { reason: Note['reason']; person?: Person },
  { signal, report }: Work,
): Promise<Round> {
  const note = { round: newId(), reason };
  const tried = new Set<string>();
  const saved: Snapshot[] = [];
  const failures: string[] = [];
  const save = (part: Part, left: number): Promise<Snapshot> => {
    const step: Progress = { message: `Saving ${part.title}`, step: tried.size, steps: tried.size + left };
    report(step);
    return saver.save(part, note, { signal, onProgress: (...bytes) => report(progressOf(step, ...bytes)) });
  };

  // Again for those that were made meanwhile, since the records will name them.
  for (let pass = 0; pass < PASSES; pass++) {
    const parts = partsOf(db, data, person).filter(({ name }) => !tried.has(name));
    for (const [index, part] of parts.entries()) {
      tried.add(part.name);
      try {
        saved.push(await save(part, parts.length - index));
      } catch (error) {
        if (!hasCode(error, 'snapshot_failed')) throw error;
        const deleted = !Object.values(part.folders).some(existsSync);
        if (!deleted && failures.push(`${part.title}: ${explain(error)}`) === MOST_FAILURES) throw error;
      }
    }
  }
  tried.add('records');
  const { taken_at, bytes } = await save(closingPart(db, data, person), 0);
  if (failures.length > 0)
    throw new BerthError('snapshot_failed', `All was saved but for ${failures.join('\nand ')}`);
  return {
    id: note.round,
    taken_at,
    parts: saved.length + 1,
    bytes: saved.reduce((sum, each) => sum + each.bytes, bytes),
  };
}

/** One snapshot. `parent` is the part's last one in that repository. */
export async function savePart(
  archive: Archive,
  data: DataFolder,
  { part, parent, ...note }: Pick<Note, 'round' | 'reason'> & { part: Part; parent: string | undefined },
  watch: Watch,
): Promise<Snapshot> {
  mkdirSync(data.snapshotWork, { recursive: true });
  const top = mkdtempSync(join(data.snapshotWork, 'part-'));
  // A sparse file of a petabyte costs its maker nothing, and must not hold up everybody's snapshots for ever.
  const overdue = AbortSignal.timeout(LIMITS.snapshotPartHours * HOUR_MS);
  try {
    await part.copyRecords?.(top).catch((cause: unknown) => {
      throw new BerthError('snapshot_failed', 'A database could not be copied.', { cause });
    });
    const folders = Object.entries(part.folders).filter(([, source]) => existsSync(source));
    for (const [name] of folders) mkdirSync(join(top, name));
    const mounts = [
      { source: top, target: TOP, writable: false },
      ...folders.map(([name, source]) => ({ source, target: `${TOP}/${name}`, writable: false })),
    ];
    const { name, username, readers } = part;
    const signal = AbortSignal.any([watch.signal, overdue]);
    return await archive.save(mounts, { ...note, part: name, username, readers }, parent, {
      ...watch,
      signal,
    });
  } catch (error) {
    if (!overdue.aborted) throw error;
    throw new BerthError(
      'snapshot_failed',
      `It was not done after ${LIMITS.snapshotPartHours} hours. The next try goes on from there.`,
    );
  } finally {
    rmSync(top, { recursive: true, force: true });
  }
}
