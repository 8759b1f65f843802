import { createHmac, randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { decodeFile } from '../core/encoding.ts';
import { BerthError } from '../core/errors.ts';
import { KIB } from '../core/limits.ts';
import { KEY_BYTES, type Key } from './sealer.ts';

/** The first seals. Any others are there to be rotated away from. */
export type MasterKeys = [Key, ...Key[]];

/** Where the master key is kept. */
export interface KeySource {
  /** For the operator's eyes. */
  name: string;
  read(): MasterKeys | undefined;
  /** Atomic and durable. Absent where Berth cannot change the key. */
  write?(keys: MasterKeys): void;
}

export function keySource(setting: string | undefined, file: string): KeySource {
  if (setting !== undefined) {
    return { name: 'BERTH_MASTER_KEY', read: () => parseKeys(setting, 'BERTH_MASTER_KEY') };
  }
  return { name: file, read: () => readKeyFile(file), write: (keys) => writeKeyFile(file, keys) };
}

export function newMasterKey(): Key {
  return masterKey(randomBytes(KEY_BYTES));
}

function masterKey(bytes: Buffer): Key {
  return { id: createHmac('sha256', bytes).update('berth key id').digest('hex').slice(0, 12), bytes };
}

function parseKeys(text: string, source: string): MasterKeys {
  const refusal = new BerthError(
    'invalid_input',
    `${source} does not hold a master key: expected 64 hex digits, as from \`openssl rand -hex 32\`. Nothing was changed.`,
  );
  const [first, ...others] = (text.match(/[^\s,]+/g) ?? []).map((word) => {
    if (/^[0-9a-f]{64}$/i.test(word)) return masterKey(Buffer.from(word, 'hex'));
    if (/^[\w+/-]{43}=?$/.test(word)) return masterKey(Buffer.from(word, 'base64'));
    throw refusal;
  });
  if (!first) throw refusal;
  return [first, ...others];
}

function readKeyFile(file: string): MasterKeys | undefined {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return undefined;
  if (stat.mode & 0o077) {
    throw new BerthError(
      'invalid_input',
      `Other accounts have access to the master key. Run: chmod 600 ${file}`,
    );
  }
  return parseKeys((stat.isFile() && stat.size < 4 * KIB && decodeFile(readFileSync(file))) || '', file);
}

function writeKeyFile(named: string, keys: MasterKeys): void {
  const file = existsSync(named) ? realpathSync(named) : named;
  const beside = `${file}.new`;
  rmSync(beside, { force: true });
  const text = keys.map(({ bytes }) => `${bytes.toString('hex')}\n`).join('');
  writeFileSync(beside, text, { mode: 0o600, flag: 'wx', flush: true });
  renameSync(beside, file);
  const folder = openSync(dirname(file), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
