import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '../core/limits.ts';
import { childOf, isWithin, shown } from '../namespace/paths.ts';
import type { Area } from '../namespace/view.ts';
import type { EntryType, Stat } from './backend.ts';
import { at } from './faults.ts';
import { type Existing, existing, type Files } from './files.ts';
import { FOLDER_STAT } from './index-backend.ts';
import { walk } from './walk.ts';

interface Facts {
  type: EntryType;
  size: number;
  /** 0 where there is none. */
  modified_ms: number;
  writable: boolean;
}

export interface FolderEntry extends Facts {
  name: string;
  /** Of an entry that leads to another area, and so cannot be moved or deleted: that area's kind. */
  area?: Area['kind'];
}

export interface BrowsedPath extends Facts {
  /** With every link followed. */
  path: string;
  area: { kind: Area['kind']; path: string; has_trash: boolean; has_snapshots: boolean };
  /** A file's is its ETag without the quotes. Pass a folder's as `known`. */
  version: string;
  /** Each look at it uses up an approval, so do not poll it. */
  needs_approval: boolean;
  /** Left out for what is no folder, and while they are as they were at `known`. */
  content?: { entries: FolderEntry[]; truncated: boolean };
}

export interface BrowseOptions {
  known?: string;
  onlyFolders?: boolean;
  /** The computer is, so that its own disk is read-only but for the temporary folders. */
  sealed?: boolean;
}

const STATS_PER_TURN = 1000;
const TEMPORARY = ['/tmp', '/var/tmp', '/run'];

/** A path as a file manager shows it: a folder comes whole, and asking again is cheap. */
export async function browse(files: Files, path: string, options: BrowseOptions): Promise<BrowsedPath> {
  const located = await files.locate(path);
  const needs_approval = !files.mayRead(located.path);
  files.permit(located.path, 'read');
  const found = existing(located);
  const { area, stat } = found;
  const has_trash = area.kind === 'mount' && !!area.backstage;
  return {
    path: shown(found.path),
    ...factsOf(stat, isWritable(area, found.path, options.sealed)),
    area: { kind: area.kind, path: shown(area.at), has_trash, has_snapshots: has_trash && !area.linked },
    needs_approval,
    ...(stat.type === 'directory' ? await contentOf(files, found, options) : { version: stat.version }),
  };
}

/**
 * A version is a digest of the entries. That of a large folder also holds the folder's own version and the time:
 * on a disk, the former tells of every change but a write in place, for which the folder is read again now and then.
 */
async function contentOf(
  files: Files,
  folder: Existing,
  { known = '', onlyFolders = false, sealed }: BrowseOptions,
): Promise<Pick<BrowsedPath, 'version' | 'content'>> {
  const own = `${folder.stat.version}-${Number(isWritable(folder.area, folder.path, sealed))}`;
  const [knownDigest, knownOwn, knownAt] = known.split('.');
  if (knownOwn === own && Math.abs(Date.now() - Number(knownAt)) < LIMITS.largeFolderSeconds * 1000)
    return { version: known };

  const entries: FolderEntry[] = [];
  const names: string[] = [];
  let [seen, truncated] = [0, false];
  for await (const { area, type, trail } of walk(folder, { files, depth: 1 })) {
    seen++;
    if (onlyFolders && type !== 'directory') continue;
    truncated = entries.length + names.length === LIMITS.browsedEntries;
    if (truncated) break;
    const name = trail.join('/');
    if (area.id === folder.area.id && (area.kind !== 'index' || type === 'file')) names.push(name);
    else entries.push({ name, ...factsOf(FOLDER_STAT, area.writable), area: area.kind });
  }

  const writable = (name: string): boolean => isWritable(folder.area, childOf(folder.path, name), sealed);
  const hash = createHash('sha256').update(JSON.stringify([folder.path, entries, truncated]));
  for (let start = 0; start < names.length; start += STATS_PER_TURN) {
    const some = names.slice(start, start + STATS_PER_TURN);
    const stats = await at(folder.path, () => folder.backend.stat(folder.segments, some));
    const described = some.flatMap((name, index) =>
      stats[index] ? [{ name, ...factsOf(stats[index], writable(name)) }] : [],
    );
    hash.update(JSON.stringify(described));
    entries.push(...described);
    await nextTurn();
  }
  const digest = hash.digest('hex').slice(0, 32);
  const isLarge = seen > LIMITS.listingEntries && folder.area.kind !== 'memory';
  return {
    version: isLarge ? `${digest}.${own}.${Date.now()}` : digest,
    content: digest === knownDigest ? undefined : { entries, truncated },
  };
}

function isWritable({ kind, writable }: Area, path: string, sealed = false): boolean {
  return writable && !(sealed && kind === 'container' && !TEMPORARY.some((folder) => isWithin(path, folder)));
}

function factsOf({ type, size, modifiedMs }: Stat, writable: boolean): Facts {
  return { type, size: type === 'file' ? size : 0, modified_ms: Math.floor(modifiedMs), writable };
}
