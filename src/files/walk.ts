import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '../core/limits.ts';
import { childOf } from '../namespace/paths.ts';
import { childrenIn, type Target, tryRoute } from '../namespace/router.ts';
import type { Area, View } from '../namespace/view.ts';
import type { Backend, EntryType } from './backend.ts';
import { byName } from './by-name.ts';
import { at, Fault, isFault } from './faults.ts';

/** What a walk needs of `Files`. */
export interface Crossing {
  view(): View;
  reach(area: Area): Backend;
  hides(path: string): boolean;
}

export type Place = Target & { backend: Backend };

export interface Entry extends Place {
  type: EntryType;
  /** The names from where the walk began. */
  trail: string[];
}

export type Obstacle = 'deep' | 'crowded' | 'unreadable';

export interface WalkOptions {
  depth?: number;
  /** Resume after the entry with this trail. */
  after?: string[];
  /** Lets the walk cross into the other areas that lie below, such as `shared/`, and leaves out what is denied. */
  files?: Crossing;
  /** Asked before a folder is entered. */
  enter?(folder: Entry): boolean;
  /** Told of a folder that cannot be entered, and the walk goes on. Without it, such a folder fails the walk. */
  missed?(path: string, why: Obstacle): void;
}

/** A folder that the walk is in, with the names that are left. */
interface Level {
  folder: Place;
  trail: string[];
  after: string[];
  crosses: boolean;
  names: Iterator<{ name: string; type: EntryType }>;
}

const TURN_MS = 5;

/** Everything below a folder, sorted, each folder before its content. It never follows a link. */
export async function* walk(start: Place, options: WalkOptions = {}): AsyncGenerator<Entry> {
  const view = options.files?.view() ?? [];
  let turnEnds = performance.now() + TURN_MS;

  async function open(folder: Place, trail: string[], after: string[]): Promise<Level> {
    const gateways = childrenIn(view, folder.path);
    const names = await namesIn(folder, gateways, trail.length).catch((error: unknown) => {
      const why = trail.length > 0 && obstacleOf(error);
      // The path of a folder that deep would fill a page, so the branch is named.
      const path = why === 'deep' ? childOf(start.path, ...trail.slice(0, 1)) : folder.path;
      if (!why || !options.missed) return at(path, () => Promise.reject(error));
      options.missed(path, why);
      return [];
    });
    const [resumeAt] = after;
    const left = resumeAt === undefined ? names : names.filter(({ name }) => name >= resumeAt);
    return { folder, trail, after, crosses: gateways.length > 0, names: byName(left) };
  }

  // A stack, since with recursion each entry would pass through a generator for every folder above it.
  const levels = [await open(start, [], options.after ?? [])];
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    const next = level.names.next();
    if (next.done) {
      levels.pop();
      continue;
    }
    const { name, type } = next.value;
    const { folder, trail, after } = level;
    const [resumeAt] = after;
    // Calls on a local disk never wait, so other requests get their turn here.
    if (performance.now() > turnEnds) {
      await nextTurn();
      turnEnds = performance.now() + TURN_MS;
    }
    const place = level.crosses ? crossInto(options.files, view, folder, name) : inside(folder, name);
    if (!place || options.files?.hides(place.path)) continue;
    const { area, backend, segments, path } = place;
    const entry = { area, backend, segments, path, type, trail: [...trail, name] };
    if (name !== resumeAt) yield entry;
    if (
      type === 'directory' &&
      entry.trail.length < (options.depth ?? Infinity) &&
      options.enter?.(entry) !== false
    ) {
      levels.push(await open(entry, entry.trail, name === resumeAt ? after.slice(1) : []));
    }
  }
}

export function inside(folder: Place, ...names: string[]): Place {
  const { area, backend, segments, path } = folder;
  return { area, backend, segments: [...segments, ...names], path: childOf(path, ...names) };
}

async function namesIn(folder: Place, gateways: string[], depth: number): ReturnType<Backend['list']> {
  if (depth > LIMITS.folderDepth) throw new Fault('deep');
  const own = await folder.backend.list(folder.segments).catch((error: unknown) => {
    // A folder that went away during the walk, or whose disk did, has nothing in it.
    if (depth > 0 && isFault(error, 'ENOENT', 'unplugged')) return [];
    throw error;
  });
  return [
    ...own.filter(({ name }) => !gateways.includes(name)),
    ...gateways.map((name) => ({ name, type: 'directory' as const })),
  ];
}

function obstacleOf(error: unknown): Obstacle | undefined {
  // In a container a folder is opened by its whole path, which the kernel limits.
  if (isFault(error, 'deep', 'ENAMETOOLONG')) return 'deep';
  if (isFault(error, 'EACCES', 'EPERM')) return 'unreadable';
  return isFault(error, 'crowded') ? 'crowded' : undefined;
}

function crossInto(files: Crossing | undefined, view: View, folder: Place, name: string): Place | undefined {
  const target = tryRoute(view, childOf(folder.path, name));
  if (!target || !files) return undefined;
  return {
    ...target,
    backend: target.area.id === folder.area.id ? folder.backend : files.reach(target.area),
  };
}
