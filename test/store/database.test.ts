import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DataFolder } from '../../src/core/data-folder.ts';
import { openDatabase, peekVersion } from '../../src/store/database.ts';
import { lockDataFolder } from '../../src/store/lock.ts';
import { publish } from '../../src/store/shipped.ts';
import { scratchFolder } from '../support/fixtures.ts';

const FIRST = "CREATE TABLE t (a); INSERT INTO t VALUES ('kept')";
const SECOND = "ALTER TABLE t ADD b DEFAULT 'new'";

test('applies only the migrations that a database lacks', () => {
  const file = join(scratchFolder(), 'x.db');
  openDatabase(file, [FIRST]).close();
  const db = openDatabase(file, [FIRST, SECOND]);
  expect(db.prepare('SELECT * FROM t').all()).toEqual([{ a: 'kept', b: 'new' }]);
  db.close();
});

test("an upgrade shows in the file's header at once, as the doctor would find it after a crash", () => {
  const file = join(scratchFolder(), 'x.db');
  openDatabase(file, [FIRST]).close();
  const db = openDatabase(file, [FIRST, SECOND]);
  expect(peekVersion(file)).toBe(2);
  db.close();
});

test('a migration that fails changes nothing', () => {
  const file = join(scratchFolder(), 'x.db');
  expect(() => openDatabase(file, [FIRST, 'DELETE FROM t; nonsense'])).toThrow('Cannot open');
  const db = openDatabase(file, [FIRST]);
  expect(db.prepare('SELECT * FROM t').all()).toEqual([{ a: 'kept' }]);
  db.close();
});

test('refuses a database from a newer version, untouched', () => {
  const file = join(scratchFolder(), 'x.db');
  openDatabase(file, [FIRST, SECOND]).close();
  const before = readFileSync(file);
  expect(() => openDatabase(file, [FIRST])).toThrow('newer Berth');
  expect(readFileSync(file).equals(before)).toBe(true);
});

test('the data folder is private, and has one daemon at a time', () => {
  const data = new DataFolder(join(scratchFolder(), 'data'));
  const unlock = lockDataFolder(data);
  expect(statSync(data.root).mode & 0o777).toBe(0o700);
  expect(() => lockDataFolder(data)).toThrow('Another Berth');
  unlock();
  lockDataFolder(data)();
});

test('publishing replaces the files and keeps the folder', () => {
  const folder = join(scratchFolder(), 'shipped');
  publish(folder, { a: '1', b: '1' });
  const { ino } = statSync(folder);
  publish(folder, { a: '2' });
  expect(statSync(folder).ino).toBe(ino);
  expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('2');
  expect(statSync(join(folder, 'b'), { throwIfNoEntry: false })).toBeUndefined();
});
