import { constants } from 'node:fs';
import { Readable } from 'node:stream';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { MOST_NAME_BYTES } from '../core/zip-records.ts';
import { writeZip, type ZipMember } from '../core/zip-writer.ts';
import { at, faultAt, isFault } from './faults.ts';
import type { Existing, Files } from './files.ts';
import { type Entry, walk } from './walk.ts';

/**
 * Streams a ZIP with one file open at a time, at the pace of its reader. `entries` is gone through twice, and never
 * held: first so that too much is refused before a byte is sent.
 */
export async function zip(entries: () => AsyncIterable<Entry>, signal: AbortSignal): Promise<Readable> {
  const foresee = counter();
  for await (const entry of entries()) foresee(nameInZip(entry));
  signal.throwIfAborted();
  return Readable.from(writeZip(members(entries(), signal)), { objectMode: false });
}

/** The files and folders that a ZIP of this folder holds. Links, pipes and other areas are left out. */
export async function* zipEntries(files: Files, folder: Existing): AsyncGenerator<Entry> {
  if (folder.stat.type !== 'directory') throw faultAt(folder.path, 'ENOTDIR');
  // A closed level holds nothing but other areas, so there they are what is meant.
  const belongs = (entry: Entry): boolean => folder.area.kind === 'index' || entry.area.id === folder.area.id;
  for await (const entry of walk(folder, { files, enter: belongs })) {
    const isPlain = entry.type === 'file' || entry.type === 'directory';
    if (isPlain && belongs(entry) && files.mayRead(entry.path)) yield entry;
  }
}

async function* members(entries: AsyncIterable<Entry>, signal: AbortSignal): AsyncGenerator<ZipMember> {
  const count = counter();
  for await (const entry of entries) {
    signal.throwIfAborted();
    const name = nameInZip(entry);
    count(name);
    if (entry.type === 'directory') {
      yield { name, mode: constants.S_IFDIR | 0o755, modifiedMs: Date.now(), size: 0, bytes: [] };
      continue;
    }
    const file = await at(entry.path, () =>
      entry.backend.open(entry.segments).catch((error: unknown) => {
        if (!isFault(error, 'ENOENT')) throw error;
      }),
    );
    if (!file) continue;
    try {
      const { size, mode, modifiedMs } = file.stat;
      yield { name, mode: constants.S_IFREG | (mode & 0o777), modifiedMs, size, bytes: file.read(0, size) };
    } finally {
      await file.close();
    }
  }
}

/** Throws past the limits. A ZIP ends with a list of all its paths, so those are held until then. */
function counter(): (name: string) => void {
  let [count, characters] = [0, 0];
  return (name) => {
    characters += name.length;
    if (++count > LIMITS.zipEntries) throw tooMuch(`${LIMITS.zipEntries} entries`);
    if (characters > LIMITS.zipPathCharacters)
      throw tooMuch(`${LIMITS.zipPathCharacters} characters of paths`);
    if (Buffer.byteLength(name) > MOST_NAME_BYTES) throw tooMuch(`${MOST_NAME_BYTES} bytes in one path`);
  };
}

function tooMuch(most: string): BerthError {
  return new BerthError('too_large', `A ZIP may hold ${most}, and this has more. Zip its parts.`);
}

/** Windows would read a backslash as a folder, and `C:` as a drive. A byte that is not UTF-8 becomes Latin-1. */
function nameInZip({ trail, type }: Entry): string {
  const name = trail
    .join('/')
    .replaceAll('\\', '\uff3c')
    .replace(/^([a-z]):/i, '$1\uff1a')
    .replace(/\p{Surrogate}/gu, (byte) => String.fromCharCode(byte.charCodeAt(0) & 0xff));
  return type === 'directory' ? `${name}/` : name;
}
