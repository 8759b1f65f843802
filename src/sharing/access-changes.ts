import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { covers, type Reach } from '../core/reach.ts';
import type { Namespaces } from '../files/namespaces.ts';
import { allows, type View } from '../namespace/view.ts';
import { type Confinement, losses } from '../runtime/confinement.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Sandboxes } from '../runtime/sandboxes.ts';
import type { Database } from '../store/database.ts';

/** Somebody whose container does not yet match their access. Their file tools already do. */
export interface Pending {
  user: string;
  reason: string;
}

/** All that one person has. `reach` is that of their group; a sealed `container` has less. */
export interface Access {
  view: View;
  reach: Reach;
  container: Confinement;
}

interface Parts {
  db: Database;
  runtime: Runtime;
  namespaces: Namespaces;
  sandboxes: Sandboxes;
  accessOf(userId: string): Access;
  /** Ends the connections that the daemon itself has open for them. */
  disconnect(userId: string): void;
  /** Called at once, for each person whose access is no longer what it was. */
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
   * transfers and the containers that hold it; a gain is attached to those that run, or waits for a recreate.
   */
  async commit(people: { id: string; user: string }[], change: () => void): Promise<Pending[]> {
    const { db, accessOf } = this.#parts;
    const compared = db.transaction(() => {
      const before = [
        ...new Map(people.map((person) => [person.id, { ...person, before: accessOf(person.id) }])).values(),
      ];
      change();
      const all = before.map((person) => ({ ...person, after: accessOf(person.id) }));
      const crowded = all.find(
        ({ before, after }) => shares(after.view) > Math.max(shares(before.view), LIMITS.sharesPerUser),
      );
      if (crowded && crowded.before.view.length > 0) {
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

  async #follow(userId: string, before: Access, after: Access): Promise<string | undefined> {
    const { runtime, sandboxes, namespaces, disconnect, onChange } = this.#parts;
    if (JSON.stringify(before) !== JSON.stringify(after)) onChange(userId);
    const lost = before.view.filter((area) => !allows(after.view, area));
    if (lost.length > 0) namespaces.revoke(userId);
    if (!covers(after.reach, before.reach)) disconnect(userId);

    const revokes =
      // With no view at all the account has no computer, whatever it had before.
      after.view.length === 0 ||
      lost.some(({ kind }) => kind === 'mount') ||
      losses(before.container, after.container).length > 0;
    if (!revokes && forContainer(before) === forContainer(after)) return undefined;
    const verb = revokes ? 'revoke' : 'grant';
    return (await Promise.all([runtime.computer(userId)[verb](), sandboxes[verb](userId)])).find(Boolean);
  }
}

/** The home has a backstage too, and does not count. */
function shares(view: View): number {
  return view.filter((area) => area.kind === 'mount' && area.backstage).length - 1;
}

function forContainer({ view, container }: Access): string {
  return JSON.stringify([view.filter(({ kind }) => kind === 'mount'), container]);
}
