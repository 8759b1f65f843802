import { basename } from 'node:path';
import Sqlite from 'better-sqlite3';
import { BerthError } from '../core/errors.ts';

export type Database = Sqlite.Database;

/** Opens a database and brings it up to date. Migration n is `migrations[n - 1]`; only ever append. */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  const db = new Sqlite(file);
  try {
    const version = Number(db.pragma('user_version', { simple: true }));
    if (version > migrations.length) {
      throw new BerthError(
        'conflict',
        `${basename(file)} was written by a newer Berth (format ${version}; this one reads up to ` +
          `${migrations.length}). It was left untouched. Upgrade Berth to open it.`,
      );
    }
    db.pragma('journal_mode = WAL');
    // A revocation or a note that was acknowledged must survive a power cut.
    db.pragma('synchronous = FULL');
    db.pragma('foreign_keys = ON');
    for (const [index, sql] of migrations.entries()) {
      if (index >= version) db.transaction(() => db.exec(`${sql}; PRAGMA user_version = ${index + 1}`))();
    }
    return db;
  } catch (error) {
    db.close();
    throw error instanceof BerthError ? error : new Error(`Cannot open ${file}.`, { cause: error });
  }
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
