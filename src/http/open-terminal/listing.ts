import { posix } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { paced } from '../../core/paced.ts';
import { faultAt } from '../../files/faults.ts';
import type { Files } from '../../files/files.ts';
import { type ListedFile, listFiles } from '../../files/listing.ts';
import { normalise } from '../../namespace/paths.ts';

export async function listFolder(files: Files, dir: string): Promise<object> {
  const listing = await listFiles(files, dir, { depth: 1, limit: LIMITS.sidebarEntries });
  if (listing.type !== 'directory') throw faultAt(dir, 'ENOTDIR');
  const entries = [];
  for await (const entry of paced(listing.entries)) {
    const type = entry.type === 'symlink' ? await typeBehind(files, entry.path) : entry.type;
    entries.push({ name: posix.basename(normalise(entry.path)), ...factsOf({ ...entry, type }) });
  }
  return { dir, entries, truncated: listing.truncated };
}

/** The dialect knows only files and folders. */
export function factsOf({ type, size, modified_at }: ListedFile): {
  type: string;
  size: number;
  modified: number;
} {
  return {
    type: type === 'directory' ? 'directory' : 'file',
    size,
    modified: modified_at === null ? 0 : Date.parse(modified_at) / 1000,
  };
}

/** So that a link to a folder opens as one. */
async function typeBehind(files: Files, link: string): Promise<ListedFile['type']> {
  try {
    return (await files.locate(link)).stat?.type ?? 'file';
  } catch (error) {
    if (hasCode(error, 'invalid_input', 'not_found', 'forbidden')) return 'file';
    throw error;
  }
}
