import { BerthError } from '../../core/errors.ts';
import type { Files, Located } from '../../files/files.ts';
import { quoted } from '../../namespace/paths.ts';
import type { MountArea } from '../../namespace/view.ts';

/** A place that things can be restored to. */
export type Mounted = Located & { area: MountArea & { backstage: string } };

/** One restore or undo at a time in a mount. It goes on if the caller leaves, and holds up no other change. */
export function alone<T>(files: Files, place: Located, work: (place: Mounted) => Promise<T>): Promise<T> {
  const lock = { ...place, area: { ...place.area, id: `restore:${place.area.id}` }, segments: [] };
  return files.change([place], () => work(mounted(place)), { locked: [lock], seeThrough: true });
}

export function mounted(place: Located): Mounted {
  const { area, path } = place;
  if (area.kind === 'mount' && area.backstage)
    return { ...place, area: { ...area, backstage: area.backstage } };
  throw new BerthError(
    'invalid_input',
    `Nothing can be restored to ${quoted(path)}. Choose a place in your home, a shared folder or a project.`,
  );
}
