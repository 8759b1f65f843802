import { createRequire } from 'node:module';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { runProgram } from '../../engine/programs.ts';
import { MOVE_IT } from './file-system.ts';
import { failure, ok, type Verdict } from './findings.ts';

const RIVAL = `
  const db = new (require(process.argv[1]))(process.argv[2], { timeout: 0 });
  try {
    const rows = db.prepare('SELECT count(*) FROM trial').pluck().get();
    if (rows === 1) db.exec('BEGIN IMMEDIATE');
    console.log(rows === 1 ? 'it could write too' : 'it did not see what was committed');
  } catch (error) {
    console.log(error.code === 'SQLITE_BUSY' ? 'kept out' : error.message);
  }`;

/** The rival is another process, because within one SQLite keeps track of locks without asking the file system. */
export async function tryLocks(scratch: string): Promise<Verdict> {
  const file = join(scratch, 'locks.db');
  const db = new Sqlite(file);
  try {
    if (db.pragma('journal_mode = WAL', { simple: true }) !== 'wal')
      return failure('SQLite cannot keep a write-ahead log here.', MOVE_IT);
    db.exec('CREATE TABLE trial (n); INSERT INTO trial VALUES (1); BEGIN IMMEDIATE');
    const library = createRequire(import.meta.url).resolve('better-sqlite3');
    const { output, complaint } = await runProgram(process.execPath, ['-e', RIVAL, library, file]);
    if (output === 'kept out')
      return ok("A second process read a trial database, and SQLite's lock kept it from writing.");
    return failure(`A second process opened a locked database, and: ${output || complaint}.`, MOVE_IT);
  } finally {
    db.close();
  }
}
