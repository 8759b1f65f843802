import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { spellsInFull } from './spelling.ts';

export const HOME = '/root';

/** The one absolute spelling of a path. `..` collapses by the text alone, which is where this differs from a shell. */
export function normalise(path: string, from = HOME): string {
  if (path.includes('\0')) throw new BerthError('invalid_input', 'A path cannot hold a NUL character.');
  // In full too, since replies may spell it that way, and it must be possible to pass it back.
  const absolute = bounded(posix.resolve(from, bounded(path).replace(/^~(?=\/|$)/, HOME)));
  if (absolute.length > LIMITS.nameBytes / 3 && segmentsOf(absolute).some(isTooLong)) {
    throw new BerthError('invalid_input', `A name in a path may be at most ${LIMITS.nameBytes} bytes long.`);
  }
  return absolute;
}

export function segmentsOf(absolute: string): string[] {
  return absolute.split('/').filter(Boolean);
}

export function childOf(folder: string, ...names: string[]): string {
  return names.length === 0 ? folder : `${folder === '/' ? '' : folder}/${names.join('/')}`;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(childOf(folder, ''));
}

/** How replies spell a path: relative inside the home, and otherwise absolute. It can be passed back as it is. */
export function shown(absolute: string): string {
  if (spellsInFull()) return absolute;
  if (absolute === HOME) return '~';
  if (!isWithin(absolute, HOME)) return absolute;
  const relative = absolute.slice(HOME.length + 1);
  return /^~(\/|$)/.test(relative) ? `./${relative}` : relative;
}

/** For a path that is kept relative to the home, such as a skill's. */
export function respelled(fromHome: string): string {
  return spellsInFull() ? posix.resolve(HOME, fromHome) : fromHome;
}

/** A path inside a sentence. Quoted, so that a line break in a name cannot pass for more of the message. */
export function quoted(absolute: string): string {
  return JSON.stringify(shown(absolute));
}

function bounded(path: string): string {
  if (Buffer.byteLength(path) <= LIMITS.pathBytes) return path;
  throw new BerthError('invalid_input', `A path may be at most ${LIMITS.pathBytes} bytes long.`);
}

function isTooLong(name: string): boolean {
  // A lone surrogate stands for one byte of a name that is not UTF-8.
  return Buffer.byteLength(name.replace(/\p{Surrogate}/gu, '?')) > LIMITS.nameBytes;
}
