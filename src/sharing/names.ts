import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';

const SLUG_CHARACTERS = 60;

// Joiners stay, because emoji and Persian need them; the marks that reorder or hide text do not.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u200b\u202a-\u202e\u2066-\u2069\ufeff]/u;

const printable = z
  .string()
  .normalize('NFC')
  .trim()
  .min(1, 'must not be empty')
  .refine((name) => Buffer.byteLength(name) <= LIMITS.nameBytes, `may be at most ${LIMITS.nameBytes} bytes`)
  .refine((name) => !UNPRINTABLE.test(name), 'use no line breaks or invisible characters');

export const projectNameSchema = printable;

export const folderNameSchema = printable
  .refine(
    (name) => !name.includes('/') && !name.startsWith('.'),
    'may have no slash, and no dot at the start',
  )
  .refine((name) => folderKey(name) !== 'readme.md', 'this name is reserved; choose another');

export const descriptionSchema = z.string().max(2000);

/** The same for names that differ only in case, `Straße` and `STRASSE` included. */
export function folderKey(name: string): string {
  return name.normalize('NFC').trim().toLowerCase().toUpperCase().toLowerCase().normalize('NFC');
}

/** `Città 2027` becomes `citta-2027`. Other scripts stay as they are, which their readers find readable. */
export function slugOf(name: string): string {
  const plain = name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/(\p{Script=Latin})\p{M}+/gu, '$1')
    .replace(/['’]/g, '')
    .normalize('NFC');
  const words = plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? ['project'];
  return [...words.join('-')].slice(0, SLUG_CHARACTERS).join('').replace(/-$/, '');
}
