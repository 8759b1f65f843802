import { constants } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import { LIMITS } from './limits.ts';

/** yauzl holds an entry to its stated size, and leaves the checksum to its caller. */
export async function* bytesOf(archive: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  let checksum = 0;
  for await (const piece of await archive.openReadStreamPromise(entry)) {
    checksum = crc32(piece, checksum);
    yield piece;
  }
  if (checksum !== entry.crc32)
    throw new Error(`${JSON.stringify(String(entry.fileNameRaw))} has a wrong checksum`);
}

/** A link's bytes are its text, so one that is too long to be a path counts as a file. */
export function typeOf(entry: Entry): 'directory' | 'symlink' | 'file' {
  if (/[/\\]$/.test(String(entry.fileNameRaw))) return 'directory';
  const isLink = (modeOf(entry) & constants.S_IFMT) === constants.S_IFLNK;
  return isLink && entry.uncompressedSize <= LIMITS.pathBytes ? 'symlink' : 'file';
}

/** Zero in a ZIP from Windows. */
export function modeOf(entry: Entry): number {
  return entry.externalFileAttributes >>> 16;
}
