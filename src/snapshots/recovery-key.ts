import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { customAlphabet } from 'nanoid';
import { decodeFile } from '../core/encoding.ts';
import { BerthError } from '../core/errors.ts';

// Crockford's alphabet, which has no two characters that look alike on paper. 32 of them hold 160 bits.
const generate = customAlphabet('0123456789ABCDEFGHJKMNPQRSTVWXYZ', 32);

/** The password of every repository that this box writes. It is made on first use. */
export function recoveryKey(file: string): string {
  if (!existsSync(file)) saveRecoveryKey(file, parseRecoveryKey(generate()));
  return parseRecoveryKey(decodeFile(readFileSync(file)) ?? '');
}

export function saveRecoveryKey(file: string, key: string): void {
  writeFileSync(`${file}.new`, `${key}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

/** Takes a key as people copy it from paper: in any case, with any spaces or dashes, and with O for 0. */
export function parseRecoveryKey(text: string): string {
  const plain = text
    .toUpperCase()
    .replace(/[\s\p{Pd}\ufeff]/gu, '')
    .replaceAll('O', '0')
    .replace(/[IL]/g, '1');
  if (/^[0-9A-HJKMNP-TV-Z]{32}$/.test(plain)) return plain.replace(/.{4}(?!$)/g, '$&-');
  throw new BerthError(
    'invalid_input',
    'That is not a recovery key. One has 8 groups of 4 letters and digits; `berth backup key` shows that of a box.',
  );
}
