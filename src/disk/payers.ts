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

/** A holder with a limit of its own, and all that counts against it. */
export interface Payer extends Holder {
  limit: number | null;
  /** Its own id, and for a user those of their projects. */
  areas: string[];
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

/** Whom each area counts against. A project counts against its owner, unless an admin gave it a limit of its own. */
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
    this.#projects = db
      .prepare<[string], string>(
        'SELECT id FROM spaces WHERE owner_id = ? AND id NOT IN (SELECT id FROM disk_limits)',
      )
      .pluck();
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
    const { id, kind, ownerId, override, linked } = holder;
    if (ownerId !== null && override === null) return this.of(ownerId);
    return {
      ...holder,
      limit: linked ? null : this.bytes(override ?? this.defaults[kind === 'user' ? kind : 'folder']),
      areas: kind === 'user' ? [id, ...this.#projects.all(id)] : [id],
    };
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
