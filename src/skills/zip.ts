import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { BerthError, explain, systemCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { type Bundle, named, skillFolders } from './bundle.ts';
import { checkContents, type Item, isLitter } from './contents.ts';

/** Gives `use` the one skill in a ZIP file, however deep it lies. `folder` chooses among several. */
export async function withZip<T>(
  zip: { file: string; name: string; folder?: string },
  use: (bundle: Bundle) => Promise<T>,
): Promise<T> {
  // Names are decoded below, since a Mac writes UTF-8 without saying so.
  const archive = await yauzl
    .openPromise(zip.file, { autoClose: false, decodeStrings: false })
    .catch(damaged);
  try {
    const entries = await entriesOf(archive).catch(damaged);
    const top = choose(skillFolders([...entries.keys()]), zip.folder);
    const prefix = top === '.' ? '' : `${top}/`;
    async function* items(): AsyncGenerator<Item> {
      for (const [path, entry] of entries) {
        if (path.startsWith(prefix)) yield itemOf(archive, entry, path.slice(prefix.length));
      }
    }
    const name = top === '.' ? zip.name.replace(/\.(zip|skill)$/i, '') : posix.basename(top);
    return await use({ name, items: await checkContents(items()) });
  } finally {
    archive.close();
  }
}

async function entriesOf(archive: ZipFile): Promise<Map<string, Entry>> {
  if (archive.entryCount > LIMITS.skillZipEntries) {
    throw new BerthError(
      'too_large',
      `The ZIP has over ${LIMITS.skillZipEntries} entries. Zip the skill alone.`,
    );
  }
  const entries = new Map<string, Entry>();
  for await (const entry of archive.eachEntry()) {
    const { fileNameRaw: raw, generalPurposeBitFlag: flags, extraFields } = entry;
    const name = isUtf8(raw) ? String(raw) : yauzl.getFileNameLowLevel(flags, raw, extraFields, false);
    const names = name.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
    if (/^[/\\]|\0/.test(name) || names.includes('..') || names.length > LIMITS.folderDepth / 4) {
      const entry = JSON.stringify(name.slice(0, 200));
      throw new BerthError('invalid_input', `The ZIP's entry ${entry} leaves the skill or lies too deep.`);
    }
    if (names.length > 0 && !isLitter(names)) entries.set(names.join('/'), entry);
  }
  return entries;
}

function choose(folders: string[], wanted: string | undefined): string {
  const tail = wanted && `/${wanted.replace(/^\.?\/+|\/+$/g, '')}`;
  const [only, ...others] = tail ? folders.filter((folder) => `/${folder}`.endsWith(tail)) : folders;
  if (only !== undefined && others.length === 0) return only;
  if (folders.length === 0) throw new BerthError('invalid_input', 'The ZIP has no SKILL.md.');
  throw new BerthError('invalid_input', `Name one of the ZIP's skills as folder: ${named(folders)}.`);
}

async function itemOf(archive: ZipFile, entry: Entry, path: string): Promise<Item> {
  const mode = entry.externalFileAttributes >>> 16;
  const read = (): AsyncGenerator<Buffer> => bytesOf(archive, entry, path);
  const item = { path, size: entry.uncompressedSize, executable: (mode & 0o100) !== 0, read };
  if (/[/\\]$/.test(String(entry.fileNameRaw))) return { ...item, type: 'directory' };
  if ((mode & constants.S_IFMT) !== constants.S_IFLNK || item.size > LIMITS.pathBytes)
    return { ...item, type: 'file' };
  return { ...item, type: 'symlink', target: String(await buffer(read())) };
}

/** yauzl holds an entry to its stated size, and leaves the checksum to its caller. */
async function* bytesOf(archive: ZipFile, entry: Entry, path: string): AsyncGenerator<Buffer> {
  if (entry.isEncrypted())
    throw new BerthError('invalid_input', 'The ZIP has a password. Zip it without one.');
  try {
    let checksum = 0;
    for await (const piece of await archive.openReadStreamPromise(entry)) {
      checksum = crc32(piece, checksum);
      yield piece;
    }
    if (checksum !== entry.crc32) throw new Error(`${JSON.stringify(path)} has a wrong checksum`);
  } catch (error) {
    damaged(error);
  }
}

function damaged(error: unknown): never {
  if (error instanceof BerthError || /^E[A-Z]+$/.test(systemCode(error) ?? '')) throw error;
  throw new BerthError('invalid_input', `That is not a whole ZIP file: ${explain(error).slice(0, 200)}`);
}
