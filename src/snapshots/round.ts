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
import { type Archive, type Saved, TOP, type Watch } from './restic/archive.ts';
import type { Faults } from './restic/run.ts';
import type { Note, Snapshot } from './restic/snapshot.ts';

export interface Round {
  id: string;
  taken_at: string;
  parts: number;
  /** Of the files in it. What the repository had already was not stored again. */
  bytes: number;
}

export type RoundNote = Pick<Note, 'round' | 'reason' | 'incomplete'>;

export interface Saver {
  save(part: Part, note: RoundNote, watch: Watch): Promise<Saved>;
}

// More than this means that the fault is the repository's, and no part's.
const MOST_FAILURES_IN_A_ROW = 3;
const NAMED_FAILURES = 10;
const PASSES = 3;

/**
 * Saves every part of the box or of one person, and then the records. One part's failure does not stop the others,
 * but the round fails at its end if it lacks so much as one file.
 */
export async function takeRound(
  { db, data }: { db: Database; data: DataFolder },
  saver: Saver,
  { reason, person }: { reason: Note['reason']; person?: Person },
  { signal, report }: Work,
): Promise<Round> {
  const round = newId();
  const tried = new Set<string>();
  const [failures, incomplete]: [string[], string[]] = [[], []];
  let [parts, bytes, inARow] = [0, 0, 0];
  async function save(part: Part, left: number, more: Partial<RoundNote> = {}): Promise<Snapshot> {
    tried.add(part.name);
    const step: Progress = { message: `Saving ${part.title}`, step: tried.size, steps: tried.size + left };
    report(step);
    const watch: Watch = { signal, onProgress: (...done) => report(progressOf(step, ...done)) };
    const { snapshot, faults } = await saver.save(part, { round, reason, ...more }, watch);
    [parts, bytes, inARow] = [parts + 1, bytes + snapshot.bytes, 0];
    if (faults.count > 0) {
      incomplete.push(part.name);
      failures.push(`${part.title}: ${faultsInWords(faults)}`);
    }
    return snapshot;
  }

  // Again for those that were made meanwhile, since the records will name them.
  for (let pass = 0; pass < PASSES; pass++) {
    const waiting = partsOf(db, data, person).filter(({ name }) => !tried.has(name));
    for (const [index, part] of waiting.entries()) {
      try {
        await save(part, waiting.length - index);
      } catch (error) {
        // One folder that does not fit must not cost everybody else their snapshots.
        if (!hasCode(error, 'snapshot_failed') && !hasCode(error, 'disk_full')) throw error;
        const deleted = !partsOf(db, data, person).some(({ name }) => name === part.name);
        if (deleted) continue;
        if (++inARow === MOST_FAILURES_IN_A_ROW) throw error;
        failures.push(`${part.title}: ${explain(error)}`);
      }
    }
  }
  const { taken_at } = await save(closingPart(db, data, person), 0, { incomplete: [...incomplete] });
  if (failures.length === 0) return { id: round, taken_at, parts, bytes };
  const more = failures.length > NAMED_FAILURES ? [`${failures.length - NAMED_FAILURES} more.`] : [];
  const named = [...failures.slice(0, NAMED_FAILURES), ...more];
  throw new BerthError('snapshot_failed', `All was saved but for ${named.join('\nand ')}`);
}

export function faultsInWords({ count, reasons }: Faults): string {
  return `${count} of its files or folders could not be read (${reasons.join(', ')}).`;
}

/** One snapshot. `parent` is the part's last one in that repository. */
export async function savePart(
  archive: Archive,
  data: DataFolder,
  { part, parent, ...note }: RoundNote & { part: Part; parent: string | undefined },
  watch: Watch,
): Promise<Saved> {
  mkdirSync(data.snapshotWork, { recursive: true });
  const top = mkdtempSync(join(data.snapshotWork, 'part-'));
  // A sparse file of a petabyte costs its maker nothing, and must not hold up everybody's snapshots for ever.
  const overdue = AbortSignal.timeout(LIMITS.snapshotPartHours * HOUR_MS);
  try {
    await part.copyRecords?.(top).catch((cause: unknown) => {
      throw new BerthError('snapshot_failed', 'A database could not be copied.', { cause });
    });
    const folders = Object.entries(part.folders).filter(([, source]) => existsSync(source));
    // As when its disk is not mounted. Empty snapshots would in time push out the good ones.
    if (Object.keys(part.folders).length > 0 && !folders.some(([name]) => name === (part.main ?? name)))
      throw new BerthError('snapshot_failed', 'Its files are not in the data folder.');
    for (const [name] of folders) mkdirSync(join(top, name));
    const mounts = [
      { source: top, target: TOP, writable: false },
      ...folders.map(([name, source]) => ({ source, target: `${TOP}/${name}`, writable: false })),
    ];
    const { name, holds, username, readers } = part;
    const signal = AbortSignal.any([watch.signal, overdue]);
    return await archive.save(mounts, { ...note, part: name, holds, username, readers }, parent, {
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
