import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '../core/limits.ts';
import { childOf } from '../namespace/paths.ts';
import { childrenIn, type Target, tryRoute } from '../namespace/router.ts';
import type { Area, View } from '../namespace/view.ts';
import type { Backend, EntryType } from './backend.ts';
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

export interface WalkOptions {
  depth?: number;
  /** Resume after the entry with this trail. */
  after?: string[];
  /** Lets the walk cross into the other areas that lie below, such as `shared/`, and leaves out what is denied. */
  files?: Crossing;
  /** Asked before a folder is entered. */
  enter?(folder: Entry): boolean;
}

/** Everything below a folder, sorted, each folder before its content. It never follows a link. */
export async function* walk(start: Place, options: WalkOptions = {}): AsyncGenerator<Entry> {
  const view = options.files?.view() ?? [];
  let seen = 0;

  async function* below(folder: Place, trail: string[], after: string[]): AsyncGenerator<Entry> {
    const gateways = childrenIn(view, folder.path);
    const [resumeAt, ...resumeBelow] = after;
    for (const { name, type } of await at(folder.path, () => sorted(folder, gateways, trail.length))) {
      if (resumeAt !== undefined && name < resumeAt) continue;
      // Calls on a local disk never wait, so other requests get their turn here.
      if (++seen % 256 === 0) await nextTurn();
      const place = gateways.length > 0 ? crossInto(options.files, view, folder, name) : inside(folder, name);
      if (!place || options.files?.hides(place.path)) continue;
      const entry = { ...place, type, trail: [...trail, name] };
      if (name !== resumeAt) yield entry;
      if (
        type === 'directory' &&
        entry.trail.length < (options.depth ?? Infinity) &&
        options.enter?.(entry) !== false
      ) {
        yield* below(entry, entry.trail, name === resumeAt ? resumeBelow : []);
      }
    }
  }
  yield* below(start, [], options.after ?? []);
}

export function inside(folder: Place, ...names: string[]): Place {
  const { area, backend, segments, path } = folder;
  return { area, backend, segments: [...segments, ...names], path: childOf(path, ...names) };
}

async function sorted(folder: Place, gateways: string[], depth: number): ReturnType<Backend['list']> {
  if (depth > LIMITS.folderDepth) throw new Fault('deep');
  const own = await folder.backend.list(folder.segments).catch((error: unknown) => {
    // A folder that went away during the walk, or whose disk did, has nothing in it.
    if (depth > 0 && isFault(error, 'ENOENT', 'unplugged')) return [];
    throw error;
  });
  return [
    ...own.filter(({ name }) => !gateways.includes(name)),
    ...gateways.map((name) => ({ name, type: 'directory' as const })),
  ].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function crossInto(files: Crossing | undefined, view: View, folder: Place, name: string): Place | undefined {
  const target = tryRoute(view, childOf(folder.path, name));
  if (!target || !files) return undefined;
  return {
    ...target,
    backend: target.area.id === folder.area.id ? folder.backend : files.reach(target.area),
  };
}
