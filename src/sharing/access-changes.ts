import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Namespaces } from '../files/namespaces.ts';
import { allows, type View } from '../namespace/view.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Database } from '../store/database.ts';

/** Somebody whose container does not yet match their access. Their file tools already do. */
export interface Pending {
  user: string;
  reason: string;
}

interface Parts {
  db: Database;
  runtime: Runtime;
  namespaces: Namespaces;
  viewOf(userId: string): View;
  /** Called at once, for each person whose view is no longer what it was. */
  onChange(userId: string): void;
}

/** The one way to change who can reach what. */
export class AccessChanges {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /**
   * Commits `change`, then compares what each of these people could reach before and after. A loss ends the
   * transfers and the container that hold it; a gain is attached to the running container.
   */
  async commit(people: { id: string; user: string }[], change: () => void): Promise<Pending[]> {
    const { db, viewOf } = this.#parts;
    const compared = db.transaction(() => {
      const before = [
        ...new Map(people.map((person) => [person.id, { ...person, before: viewOf(person.id) }])).values(),
      ];
      change();
      const all = before.map((person) => ({ ...person, after: viewOf(person.id) }));
      const crowded = all.find(
        ({ before, after }) => shares(after) > Math.max(shares(before), LIMITS.sharesPerUser),
      );
      if (crowded && crowded.before.length > 0) {
        throw new BerthError(
          'conflict',
          `${crowded.user} already has ${LIMITS.sharesPerUser} folders and projects.`,
        );
      }
      return all;
    })();

    const pending = compared.map(async ({ id, user, before, after }) => {
      const reason = await this.#follow(id, before, after);
      return reason ? [{ user, reason }] : [];
    });
    return (await Promise.all(pending)).flat();
  }

  async #follow(userId: string, before: View, after: View): Promise<string | undefined> {
    const { runtime, namespaces, onChange } = this.#parts;
    if (JSON.stringify(before) !== JSON.stringify(after)) onChange(userId);
    const lost = before.filter((area) => !allows(after, area));
    if (lost.length > 0) namespaces.revoke(userId);
    // With no view at all the account has no computer, whatever it had before.
    if (after.length === 0 || lost.some(({ kind }) => kind === 'mount'))
      return runtime.computer(userId).revoke();
    return mounts(before) === mounts(after) ? undefined : runtime.computer(userId).grant();
  }
}

function shares(view: View): number {
  return view.filter((area) => area.kind === 'mount' && area.backstage).length - 1;
}

function mounts(view: View): string {
  return JSON.stringify(view.filter(({ kind }) => kind === 'mount'));
}
