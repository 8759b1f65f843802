import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Keyring } from '../../src/secrets/keyring.ts';
import { keySource } from '../../src/secrets/master-key.ts';
import { keyIdOf } from '../../src/secrets/sealer.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { scratchFolder } from '../support/fixtures.ts';

const ROW = ['notes', '1'];
const newKey = () => randomBytes(32).toString('hex');

function setUp(setting?: string) {
  const folder = scratchFolder();
  const file = join(folder, 'master.key');
  const db = openDatabase(join(folder, 'system.db'), SYSTEM_MIGRATIONS);
  onTestFinished(() => void db.close());
  const start = (given?: string) => new Keyring(db, keySource(given, file));
  const keyring = start(setting);
  const sealed = keyring.sealer('notes').seal('kept', ROW);
  const opens = (given?: string) => start(given).sealer('notes').open(sealed, ROW).toString();
  return { db, file, start, keyring, sealed, opens };
}

test('a value opens only whole, in its own row and for its own purpose', () => {
  const { keyring } = setUp();
  const sealer = keyring.sealer('notes');
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(), (bytes, at) => {
      const sealed = sealer.seal(Buffer.from(bytes), ['a', 'b']);
      expect(sealer.open(sealed, ['a', 'b'])).toEqual(Buffer.from(bytes));
      expect(() => sealer.open(sealed, ['ab'])).toThrow('damaged');
      expect(() => keyring.sealer('other').open(sealed, ['a', 'b'])).toThrow('damaged');
      const [scheme, id, encoded] = sealed.split(':');
      const body = Buffer.from(encoded, 'base64');
      body[at % body.length] ^= 1;
      expect(() => sealer.open(`${scheme}:${id}:${body.toString('base64')}`, ['a', 'b'])).toThrow('damaged');
    }),
  );
});

test('a wrong, missing, broken or exposed key is refused, and nothing is overwritten', () => {
  const { file, start, opens } = setUp();
  const right = readFileSync(file, 'utf8');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(() => start(newKey())).toThrow('BERTH_MASTER_KEY is not the one');
  for (const [text, complaint] of [
    [newKey(), 'is not the one'],
    ['', '64 hex digits'],
    ['hunter2', '64 hex digits'],
  ]) {
    writeFileSync(file, text);
    expect(() => start()).toThrow(complaint);
    expect(readFileSync(file, 'utf8')).toBe(text);
  }
  chmodSync(file, 0o644);
  expect(() => start()).toThrow('chmod 600');
  rmSync(file);
  expect(() => start()).toThrow('is missing');
  expect(existsSync(file)).toBe(false);

  writeFileSync(file, `\ufeff${right.trim().toUpperCase()}\r\n`, { mode: 0o600 });
  expect(opens()).toBe('kept');
  expect(opens(Buffer.from(right.trim(), 'hex').toString('base64'))).toBe('kept');
});

test('a rotation keeps old values, ends the old key, and seals under a new data key', () => {
  const { file, keyring, sealed, opens } = setUp();
  const old = readFileSync(file, 'utf8');
  keyring.rotate();
  expect(readFileSync(file, 'utf8')).toMatch(/^[0-9a-f]{64}\n$/);
  expect(opens()).toBe('kept');
  expect(() => opens(old)).toThrow('is not the one');
  expect(keyIdOf(keyring.sealer('notes').seal('new', ROW))).not.toBe(keyIdOf(sealed));
});

test.each([
  [1, 'before'],
  [1, 'after'],
  [2, 'before'],
  [2, 'after'],
])('a rotation that dies at write %i, %s it, loses nothing', (fatal, when) => {
  const { db, file, opens } = setUp();
  const real = keySource(undefined, file);
  let writes = 0;
  const write = (keys) => {
    if (++writes !== fatal || when === 'after') real.write(keys);
    if (writes === fatal) throw new Error('power cut');
  };
  expect(() => new Keyring(db, { ...real, write }).rotate()).toThrow('power cut');
  expect(opens()).toBe('kept');
  expect(readFileSync(file, 'utf8')).toMatch(/^[0-9a-f]{64}\n$/);
});

test('a key in the environment is rotated by naming both once', () => {
  const [old, next] = [newKey(), newKey()];
  const { file, keyring, opens } = setUp(old);
  expect(() => keyring.rotate()).toThrow('BERTH_MASTER_KEY=new,old');
  expect(opens(`${next},${old}`)).toBe('kept');
  expect(opens(next)).toBe('kept');
  expect(() => opens(old)).toThrow('is not the one');
  expect(existsSync(file)).toBe(false);
});
