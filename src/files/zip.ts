import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ZipFile } from 'yazl';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { at, faultAt, isFault } from './faults.ts';
import type { Existing, Files } from './files.ts';
import { type Entry, walk } from './walk.ts';
import { Backlog } from './zip-backlog.ts';

const ALREADY_COMPRESSED =
  /\.(jpe?g|png|gif|webp|heic|avif|mp[34]|m4[av]|mov|mkv|webm|ogg|flac|zip|[gx]z|zst|7z|(doc|xls|ppt)x)$/i;
const REGULAR_FILE = 0o100000;

/**
 * Streams a ZIP with one file open at a time, at the pace of its reader. `entries` is gone through twice, and never
 * held: first so that too much is refused before a byte is sent.
 */
export async function zip(entries: () => AsyncIterable<Entry>, signal: AbortSignal): Promise<Readable> {
  const foresee = counter();
  for await (const entry of entries()) foresee(entry);
  signal.throwIfAborted();
  // Its reader may never listen: Node's `pipeline` throws first if the other end has closed.
  const output = new PassThrough().on('error', () => undefined);
  const stopped = new AbortController();
  output.once('close', () => stopped.abort());

  async function fill(): Promise<void> {
    const archive = new (await import('yazl')).ZipFile();
    const backlog = new Backlog(archive);
    archive.on('error', (error: Error) => output.destroy(error));
    archive.outputStream.pipe(output);
    const count = counter();
    for await (const entry of entries()) {
      signal.throwIfAborted();
      count(entry);
      if (entry.type === 'directory') archive.addEmptyDirectory(nameInZip(entry));
      else await at(entry.path, () => addFile(archive, entry, stopped.signal));
      await backlog.shorten(stopped.signal);
    }
    await backlog.end(stopped.signal);
  }
  fill().catch((error: Error) => output.destroy(error));
  return output;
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

/** Throws past the limits. A ZIP ends with a list of all its paths, so those are held until then. */
function counter(): (entry: Entry) => void {
  let [count, characters] = [0, 0];
  return ({ trail }) => {
    for (const name of trail) characters += name.length + 1;
    if (++count > LIMITS.zipEntries) throw tooMuch(`${LIMITS.zipEntries} entries`);
    if (characters > LIMITS.zipPathCharacters)
      throw tooMuch(`${LIMITS.zipPathCharacters} characters of paths`);
  };
}

function tooMuch(most: string): BerthError {
  return new BerthError('too_large', `A ZIP may hold ${most}, and this has more. Zip its parts.`);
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
