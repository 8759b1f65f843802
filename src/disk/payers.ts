import { type Allowance, bytesOf } from '../core/sizes.ts';
import type { Database } from '../store/database.ts';

/** A user, a shared folder or a project. */
export interface Holder {
  id: string;
  kind: 'user' | 'folder' | 'project';
  /** A project's is `{owner}/{slug}`. */
  name: string;
  ownerId: string | null;
  /** A directory of the host's own, which is neither measured nor limited. */
  linked: number;
  /** What an admin has set. */
  override: Allowance | null;
}

/** A holder with a limit of its own, as that limit stands towards one place of writing. */
export interface Payer extends Holder {
  limit: number | null;
  /** All that counts against the limit. */
  areas: string[];
  /** Those of them where it purges trash and ends writers. The first names this payer among the others. */
  governs: [string, ...string[]];
}

export type Defaults = Record<'user' | 'folder', Allowance>;

const HOLDERS = `
  SELECT h.*, allowance AS override FROM (
    SELECT id, 'user' AS kind, username AS name, NULL AS ownerId, 0 AS linked FROM users
    UNION ALL
    SELECT id, kind, iif(kind = 'project', (SELECT username FROM users WHERE id = owner_id) || '/' || slug, name),
           owner_id, linked_path IS NOT NULL
    FROM spaces WHERE kind != 'memory'
  ) h LEFT JOIN disk_limits USING (id)`;

/**
 * Whom each area counts against. A project counts against its owner, unless an admin gave it a limit of its own.
 * A joint one must fit beside all else of theirs, but never crowds that out, or its other writers could have the
 * owner's trash purged and programs ended.
 */
export class Payers {
  readonly defaults: Defaults;
  readonly #db: Database;
  readonly #diskBytes: () => number;
  readonly #holder;
  readonly #projects;

  constructor(db: Database, defaults: Defaults, diskBytes: () => number) {
    this.#db = db;
    this.defaults = defaults;
    this.#diskBytes = diskBytes;
    this.#holder = db.prepare<[string], Holder>(`${HOLDERS} WHERE h.id = ?`);
    this.#projects = db.prepare<[string], { id: string; joint: number }>(`
      SELECT id, id IN (SELECT id FROM joint_projects) AS joint FROM spaces
      WHERE owner_id = ? AND id NOT IN (SELECT id FROM disk_limits)`);
  }

  holder(id: string): Holder | undefined {
    return this.#holder.get(id);
  }

  all(): Holder[] {
    return this.#db.prepare<[], Holder>(`${HOLDERS} ORDER BY name`).all();
  }

  of(areaId: string): Payer | undefined {
    const holder = this.holder(areaId);
    if (!holder) return undefined;
    const payer = holder.ownerId !== null && holder.override === null ? this.holder(holder.ownerId) : holder;
    if (!payer) return undefined;
    const { id, kind, override, linked } = payer;
    const limit = linked ? null : this.bytes(override ?? this.defaults[kind === 'user' ? kind : 'folder']);
    const projects = this.#projects.all(id);
    if (projects.some((each) => each.joint && each.id === areaId))
      return { ...payer, limit, areas: this.withProjects(id), governs: [areaId] };
    const areas: Payer['governs'] = [id, ...projects.flatMap((each) => (each.joint ? [] : each.id))];
    return { ...payer, limit, areas, governs: areas };
  }

  /** A holder, and every project that counts against it. */
  withProjects(id: string): string[] {
    return [id, ...this.#projects.all(id).map((project) => project.id)];
  }

  bytes(allowance: Allowance): number | null {
    // A share of a disk that tells no size is no limit.
    return bytesOf(allowance, this.#diskBytes()) || null;
  }

  setOverride(id: string, allowance: Allowance | null): void {
    if (allowance === null) this.#db.prepare('DELETE FROM disk_limits WHERE id = ?').run(id);
    else this.#db.prepare('INSERT OR REPLACE INTO disk_limits VALUES (?, ?)').run(id, allowance);
  }
}
