import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { isFault } from '../files/faults.ts';
import type { Existing } from '../files/files.ts';
import type { Place } from '../files/walk.ts';
import { quoted, shown } from '../namespace/paths.ts';
import { checkContents, type Item, itemsIn } from './contents.ts';
import { isManifest, manifestAmong } from './manifest.ts';

/** A skill on its way in. */
export interface Bundle {
  /** What to call it if SKILL.md gives no name. */
  name: string;
  items: Item[];
}

const SEARCHED_ENTRIES = 5000;

export async function bundleOfFolder(folder: Existing): Promise<Bundle> {
  if (!manifestAmong((await list(folder)).map(({ name }) => name))) {
    const below = (await skillsBelow(folder)).map((path) => shown(`${folder.path}/${path}`));
    const advice =
      below.length > 0 ? `These folders have one: ${named(below)}.` : "Give the skill's own folder.";
    throw new BerthError('invalid_input', `${quoted(folder.path)} has no SKILL.md. ${advice}`);
  }
  return { name: posix.basename(folder.path), items: await checkContents(itemsIn(folder)) };
}

/** The folders that hold a SKILL.md and lie in no other such folder. The top one is `.`. */
export function skillFolders(paths: string[]): string[] {
  const all = new Set(manifestFolders(paths));
  const isNested = (folder: string): boolean =>
    folder !== '.' && (all.has(posix.dirname(folder)) || isNested(posix.dirname(folder)));
  return [...all].filter((folder) => !isNested(folder)).sort();
}

export function manifestFolders(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => isManifest(posix.basename(path))).map(posix.dirname))];
}

export function named(paths: string[]): string {
  const some = paths.slice(0, 20).map((path) => JSON.stringify(path));
  return some.join(', ') + (paths.length > some.length ? ` and ${paths.length - some.length} more` : '');
}

/** Nearest first, since a repository keeps its skills near the top. */
async function skillsBelow(top: Place): Promise<string[]> {
  const paths: string[] = [];
  const waiting: string[][] = [[]];
  for (const trail of waiting) {
    if (paths.length > SEARCHED_ENTRIES) break;
    for (const { name, type } of await list({ ...top, segments: [...top.segments, ...trail] })) {
      paths.push([...trail, name].join('/'));
      if (type === 'directory' && name !== '.git' && name !== 'node_modules') waiting.push([...trail, name]);
    }
  }
  return skillFolders(paths);
}

function list({ backend, segments }: Place): ReturnType<Place['backend']['list']> {
  return backend.list(segments).catch((error: unknown) => {
    if (isFault(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'crowded', 'unplugged')) return [];
    throw error;
  });
}
