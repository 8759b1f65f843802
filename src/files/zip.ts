import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ZipFile } from 'yazl';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { quoted } from '../namespace/paths.ts';
import { at, faultAt, isFault } from './faults.ts';
import type { Existing, Files } from './files.ts';
import { type Entry, walk } from './walk.ts';

const ALREADY_COMPRESSED =
  /\.(jpe?g|png|gif|webp|heic|avif|mp[34]|m4[av]|mov|mkv|webm|ogg|flac|zip|[gx]z|zst|7z|(doc|xls|ppt)x)$/i;
const REGULAR_FILE = 0o100000;

/** The files and folders that a ZIP of this folder holds. Links, pipes and other areas are left out. */
export async function zipEntries(files: Files, folder: Existing): Promise<Entry[]> {
  if (folder.stat.type !== 'directory') throw faultAt(folder.path, 'ENOTDIR');
  // A closed level holds nothing but other areas, so there they are what is meant.
  const belongs = (entry: Entry): boolean => folder.area.kind === 'index' || entry.area.id === folder.area.id;
  const entries: Entry[] = [];
  for await (const entry of walk(folder, { files, enter: belongs })) {
    if (
      !belongs(entry) ||
      !files.mayRead(entry.path) ||
      (entry.type !== 'file' && entry.type !== 'directory')
    )
      continue;
    if (entries.push(entry) > LIMITS.zipEntries) {
      throw new BerthError(
        'too_large',
        `${quoted(folder.path)} holds over ${LIMITS.zipEntries} entries. Zip its parts.`,
      );
    }
  }
  return entries;
}

/** Streams a ZIP with one file open at a time, at the pace of its reader. */
export function zip(entries: Entry[], signal: AbortSignal): Readable {
  const output = new PassThrough();
  const stopped = new AbortController();
  output.once('close', () => stopped.abort());

  async function fill(): Promise<void> {
    const archive = new (await import('yazl')).ZipFile();
    archive.on('error', (error: Error) => output.destroy(error));
    archive.outputStream.pipe(output);
    for (const entry of entries) {
      signal.throwIfAborted();
      if (entry.type === 'directory') archive.addEmptyDirectory(nameInZip(entry));
      else await at(entry.path, () => addFile(archive, entry, stopped.signal));
    }
    archive.end();
  }
  fill().catch((error: Error) => output.destroy(error));
  return output;
}

async function addFile(archive: ZipFile, entry: Entry, signal: AbortSignal): Promise<void> {
  const file = await entry.backend.open(entry.segments).catch((error: unknown) => {
    if (!isFault(error, 'ENOENT')) throw error;
  });
  if (!file) return;
  try {
    const { size, mode, modifiedMs } = file.stat;
    const options = {
      mtime: new Date(modifiedMs),
      mode: REGULAR_FILE | (mode & 0o777),
      compress: !ALREADY_COMPRESSED.test(entry.path),
      forceZip64Format: size >= 2 ** 31,
    };
    const input = new PassThrough({ highWaterMark: 0 });
    // Lazily, so that this waits until the archive has really come to the entry.
    await new Promise<void>((resolve, reject) => {
      signal.throwIfAborted();
      const stop = (): void => reject(signal.reason);
      signal.addEventListener('abort', stop);
      archive.addReadStreamLazy(nameInZip(entry), options, (give) => {
        signal.removeEventListener('abort', stop);
        give(null, input);
        resolve();
      });
    });
    await pipeline(Readable.from(file.read(0, size), { objectMode: false }), input, { signal });
  } finally {
    await file.close();
  }
}

/** Windows would read a backslash as a folder, and `C:` as a drive. A byte that is not UTF-8 becomes Latin-1. */
function nameInZip({ trail }: Entry): string {
  return trail
    .join('/')
    .replaceAll('\\', '\uff3c')
    .replace(/^([a-z]):/i, '$1\uff1a')
    .replace(/\p{Surrogate}/gu, (byte) => String.fromCharCode(byte.charCodeAt(0) & 0xff));
}
