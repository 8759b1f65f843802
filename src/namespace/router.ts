import { BerthError } from '../core/errors.ts';
import { childOf, HOME, isWithin, quoted, segmentsOf, shown } from './paths.ts';
import type { Area, View } from './view.ts';

/** Where a path leads, before any link is followed. */
export interface Target {
  area: Area;
  /** From the area's root. */
  segments: string[];
  /** Absolute, in the namespace. */
  path: string;
}

export const README = 'README.md';
export const MEMORY_ROOTS = { user: `${HOME}/user-memory`, shared: `${HOME}/shared-memory` } as const;

/** Routes a normalised path to the innermost area that holds it. */
export function route(view: View, absolute: string): Target {
  if (view.length === 0)
    throw new BerthError('forbidden', 'This account is deactivated or deleted. Ask an admin.');
  const target = tryRoute(view, absolute);
  if (target) return target;
  // One error whether it is absent or somebody else's, so that a name cannot be probed for.
  const { at } = innermost(view, absolute);
  const hint = at === HOME ? 'Ask an admin for access' : `List ${shown(at)} to see what you have`;
  throw new BerthError(
    'not_found',
    `${quoted(absolute)} does not exist, or is not shared with you. ${hint}.`,
  );
}

/** Undefined for a name in a closed level that leads nowhere. */
export function tryRoute(view: View, absolute: string): Target | undefined {
  const area = innermost(view, absolute);
  const segments = segmentsOf(absolute.slice(area.at.length));
  if (area.at === HOME && isWithin(absolute, MEMORY_ROOTS.shared)) return undefined;
  if (area.kind !== 'index' || segments.length === 0) return { area, segments, path: absolute };
  if (segments[0] === README || childrenIn(view, absolute).length > 0)
    return { area, segments, path: absolute };

  // Folder names are stored composed, and a Mac types accents apart. Names inside a folder are left alone.
  for (const other of view) {
    const depth = segmentsOf(other.at).length;
    const all = segmentsOf(absolute);
    if (
      other.kind === 'mount' &&
      other.at !== HOME &&
      childOf('/', ...all.slice(0, depth)).normalize() === other.at
    ) {
      return { area: other, segments: all.slice(depth), path: childOf(other.at, ...all.slice(depth)) };
    }
  }
  return undefined;
}

/** The names in a folder that lead to other areas. */
export function childrenIn(view: View, folder: string): string[] {
  const below = view.filter(({ at }) => at !== folder && isWithin(at, folder));
  return [...new Set(below.flatMap(({ at }) => segmentsOf(at.slice(folder.length)).slice(0, 1)))];
}

function innermost(view: View, absolute: string): Area {
  return view
    .filter(({ at }) => isWithin(absolute, at))
    .reduce((outer, inner) => (inner.at.length > outer.at.length ? inner : outer));
}
