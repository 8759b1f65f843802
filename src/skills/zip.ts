import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Entry, ZipFile } from 'yauzl';
import { BerthError, explain, systemCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { bytesOf, modeOf, typeOf } from '../core/zip-entry.ts';
import { type Bundle, manifestFolders, named, skillFolders } from './bundle.ts';
import { checkContents, type Item, isLitter } from './contents.ts';

/** Gives `use` the one skill in a ZIP file, however deep it lies. `folder` chooses among several. */
export async function withZip<T>(
  zip: { file: string; name: string; folder?: string },
  use: (bundle: Bundle) => Promise<T>,
): Promise<T> {
  const { default: yauzl } = await import('yauzl');
  // Names are decoded below, since a Mac writes UTF-8 without saying so.
  const archive = await yauzl
    .openPromise(zip.file, { autoClose: false, decodeStrings: false })
    .catch(damaged);
  try {
    const entries = await entriesOf(archive).catch(damaged);
    const top = choose([...entries.keys()], zip.folder);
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
  const { default: yauzl } = await import('yauzl');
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
    const isTooDeep = names.length > LIMITS.folderDepth / 4 || raw.length > LIMITS.pathBytes;
    if (/^[/\\]|\0/.test(name) || names.includes('..') || isTooDeep) {
      const entry = JSON.stringify(name.slice(0, 200));
      throw new BerthError('invalid_input', `The ZIP's entry ${entry} leaves the skill or lies too deep.`);
    }
    if (names.length > 0 && !isLitter(names)) entries.set(names.join('/'), entry);
  }
  return entries;
}

/** A repository may have `skills/pdf` and `.claude/skills/pdf`, so the nearest to the top wins. */
function choose(paths: string[], wanted: string | undefined): string {
  const folders = skillFolders(paths);
  if (folders.length === 0) throw new BerthError('invalid_input', 'The ZIP has no SKILL.md.');
  const tail = wanted && posix.join('/', wanted, '.');
  const candidates = tail
    ? manifestFolders(paths).filter((folder) => posix.join('/', folder).endsWith(tail))
    : folders;
  const depth = (folder: string): number => (tail ? folder.split('/').length : 0);
  const [best, next] = candidates.sort((a, b) => depth(a) - depth(b));
  if (best !== undefined && (next === undefined || depth(best) < depth(next))) return best;
  throw new BerthError('invalid_input', `It has these skills; name one as folder: ${named(folders)}.`);
}

async function itemOf(archive: ZipFile, entry: Entry, path: string): Promise<Item> {
  async function* read(): AsyncGenerator<Buffer> {
    if (entry.isEncrypted())
      throw new BerthError('invalid_input', 'The ZIP has a password. Zip it without one.');
    try {
      yield* bytesOf(archive, entry);
    } catch (error) {
      damaged(error);
    }
  }
  const type = typeOf(entry);
  const target = type === 'symlink' ? String(await buffer(read())) : undefined;
  return {
    path,
    type,
    size: entry.uncompressedSize,
    executable: (modeOf(entry) & 0o100) !== 0,
    target,
    read,
  };
}

function damaged(error: unknown): never {
  if (error instanceof BerthError || /^E[A-Z]+$/.test(systemCode(error) ?? '')) throw error;
  throw new BerthError('invalid_input', `That is not a whole ZIP file: ${explain(error).slice(0, 200)}`);
}
