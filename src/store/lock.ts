import { chmodSync, mkdirSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { DataFolder } from '../core/data-folder.ts';
import { BerthError, systemCode } from '../core/errors.ts';

const STICKY = 0o1000;

/**
 * Makes the data folder, closes it to other accounts, and keeps a second daemon out until the returned
 * function is called. The lock is SQLite's, so the kernel drops it however the process ends.
 */
export function lockDataFolder(data: DataFolder): () => void {
  makePrivate(data);
  const lock = new Sqlite(data.lockFile, { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (systemCode(error) !== 'SQLITE_BUSY') throw error;
    throw new BerthError(
      'conflict',
      `Another Berth is already using ${data.root}. Stop it, or give this one its own BERTH_DATA_DIR.`,
    );
  }
  return () => lock.close();
}

function makePrivate(data: DataFolder): void {
  try {
    mkdirSync(data.root, { recursive: true });
    if (statSync(data.root).mode & STICKY) throw new Error('It is shared by all accounts.');
    const owner = statSync(data.systemDatabase, { throwIfNoEntry: false })?.uid;
    if (owner !== undefined && process.getuid && owner !== process.getuid()) {
      throw new Error(`It was made by uid ${owner}; run Berth as that account.`);
    }
    chmodSync(data.root, 0o700);
  } catch (cause) {
    throw new Error(`Cannot use ${data.root} as the data folder. BERTH_DATA_DIR chooses another.`, { cause });
  }
}
