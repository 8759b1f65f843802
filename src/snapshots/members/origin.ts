import { BerthError } from '../../core/errors.ts';
import type { Stat } from '../../files/backend.ts';
import type { Files } from '../../files/files.ts';
import { normalise, quoted } from '../../namespace/paths.ts';
import { route, type Target, tryRoute } from '../../namespace/router.ts';
import type { User } from '../../policy/principal.ts';
import type { SavedEntry } from '../restic/entry.ts';

/** A member's path, and where snapshots have it. */
export interface Origin extends Target {
  part: string;
  /** From the top of a snapshot. */
  saved: string[];
}

/** No link is followed, since today's links say nothing about where things were. */
export function originOf(files: Files, user: User, path: string): Origin {
  const target = route(files.view(), normalise(path));
  const { area, segments } = target;
  files.permit(target.path, 'read');
  // From here on, losing the area ends the request.
  files.reach(area);
  const within = (part: string, folder: string): Origin => ({
    ...target,
    part,
    saved: [folder, ...segments],
  });
  if (area.id === user.id) return within(`user:${user.id}`, 'home');
  if (area.id === `skills:${user.id}`) return within(`user:${user.id}`, 'skills');
  if (area.kind === 'mount' && area.backstage && !area.linked) return within(`space:${area.id}`, 'files');
  const why =
    area.kind === 'memory'
      ? 'Notes have a history of their own, in which a change can be undone.'
      : area.kind === 'mount' && area.linked
        ? 'It is a directory of the host, which Berth does not save.'
        : 'Give a path in your home, in your own skills, or in one shared folder or project.';
  throw new BerthError('invalid_input', `${quoted(target.path)} has no snapshots. ${why}`);
}

/** True for a path that a rule hides, and for a mount point such as `shared` in the home. */
export function isOutOfReach(files: Files, { area, path, segments }: Target): boolean {
  return files.hides(path) || (segments.length === 1 && tryRoute(files.view(), path)?.area.id !== area.id);
}

/** Folders are alike whatever is in them. Like rsync, it takes equal sizes and times for equal content. */
export function isAlike(saved: Omit<SavedEntry, 'segments'> & Pick<Stat, 'target'>, now: Stat): boolean {
  if (saved.type !== now.type) return false;
  if (saved.type === 'directory') return true;
  if (saved.target !== undefined) return saved.target === now.target;
  if (saved.modifiedMs !== now.modifiedMs) return false;
  return saved.type !== 'file' || (saved.size === now.size && (saved.mode & 0o777) === (now.mode & 0o777));
}
