import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Database } from '../../store/database.ts';
import { checkFileSystems, MOVE_IT } from './file-system.ts';
import { type Check, failure, ok, type Verdict } from './findings.ts';
import { tryLocks } from './locks.ts';
import { nearestExisting } from './permissions.ts';

export const RESTORE_IT = 'stop Berth, keep a copy of the data folder, and restore a backup.';

export function fileSystemCheck(data: DataFolder): Check {
  return {
    name: 'file system',
    run: () => checkFileSystems([nearestExisting(data.root), data.users, data.spaces]),
  };
}

export function locksCheck(data: DataFolder): Check {
  return { name: 'locks', run: () => inScratch(data, tryLocks), fix: `if the disk is not full, ${MOVE_IT}` };
}

export function checkIntegrity(db: Database): Verdict {
  const result = String(db.pragma('quick_check(1)', { simple: true }));
  if (result === 'ok') return ok("system.db passes SQLite's check.");
  return failure(`system.db is damaged: ${result}`, RESTORE_IT);
}

/** Lends a folder on the data folder's own disk. */
export async function inScratch<T>(data: DataFolder, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(nearestExisting(data.root), '.berth-doctor-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
