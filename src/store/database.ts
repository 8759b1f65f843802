import { closeSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import Sqlite from 'better-sqlite3';
import { BerthError } from '../core/errors.ts';

export type Database = Sqlite.Database;

/** Opens a database and brings it up to date. Migration n is `migrations[n - 1]`; only ever append. */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  const db = new Sqlite(file);
  try {
    const version = Number(db.pragma('user_version', { simple: true }));
    refuseNewer(basename(file), version, migrations);
    db.pragma('journal_mode = WAL');
    // A revocation or a note that was acknowledged must survive a power cut.
    db.pragma('synchronous = FULL');
    db.pragma('foreign_keys = ON');
    for (const [index, sql] of migrations.entries()) {
      if (index >= version) db.transaction(() => db.exec(`${sql}; PRAGMA user_version = ${index + 1}`))();
    }
    // So that `peekVersion` sees an upgrade even if this process is killed.
    if (version > 0 && version < migrations.length) db.pragma('wal_checkpoint');
    return db;
  } catch (error) {
    db.close();
    throw error instanceof BerthError ? error : new Error(`Cannot open ${file}.`, { cause: error });
  }
}

export function refuseNewer(name: string, version: number, migrations: readonly string[]): void {
  if (version <= migrations.length) return;
  throw new BerthError(
    'conflict',
    `${name} was written by a newer Berth (format ${version}; this one reads up to ` +
      `${migrations.length}). It was left untouched. Upgrade Berth to open it.`,
  );
}

/** Read from the header, since SQLite would make files beside the database. It is 0 for a file that is no database. */
export function peekVersion(file: string): number {
  const header = Buffer.alloc(64);
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  return header.toString('latin1', 0, 16) === 'SQLite format 3\0' ? header.readInt32BE(60) : 0;
}

/** Copies a database that is in use, as it is at this instant, a few pages at a time. */
export async function copyDatabase(file: string, to: string): Promise<void> {
  const db = new Sqlite(file, { fileMustExist: true });
  try {
    // Outside a read transaction, the copy would start again after each write.
    db.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    await db.backup(to);
  } finally {
    db.close();
  }
}
