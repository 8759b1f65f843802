import { newId } from '../core/ids.ts';
import type { Share } from '../namespace/layout.ts';
import type { Database } from '../store/database.ts';

export const ACCESS = ['read', 'write'] as const;
export type Access = (typeof ACCESS)[number];

/** A shared folder, a project or the shared memory: anything that has members. */
export interface Space {
  id: string;
  kind: Share['kind'];
  name: string;
  /** What must be unique: a folder's name without case, or a project's slug under its owner. */
  slug: string;
  owner_id: string | null;
  description: string;
  linked_path: string | null;
  /** The most that anybody can be given. */
  most_access: Access;
  everyone: Access | null;
  created_at: string;
}

export interface Member {
  id: string;
  user: string;
  access: Access;
  active: number;
}

export const SHARED_MEMORY_ID = 'shared-memory';

/** The tables of spaces and their members. Who may change them, and what follows, is decided elsewhere. */
export class Spaces {
  readonly #db: Database;
  readonly #sharesOf;

  constructor(db: Database) {
    this.#db = db;
    // A member's own entry wins over "everyone", which never covers accounts that an app made.
    this.#sharesOf = db.prepare<{ user: string }, Omit<Share, 'writable'> & { access: Access }>(`
      SELECT s.id, s.kind, s.linked_path AS linkedPath, a.access,
             iif(s.kind = 'project', (SELECT username FROM users WHERE id = s.owner_id) || '/' || s.slug, s.name) AS name
      FROM (
        SELECT space_id, access FROM members WHERE user_id = @user
        UNION ALL
        SELECT id, everyone FROM spaces
        WHERE everyone IS NOT NULL
          AND (SELECT made_by_app FROM users WHERE id = @user) IS NULL
          AND NOT EXISTS (SELECT 1 FROM members WHERE space_id = spaces.id AND user_id = @user)
      ) a JOIN spaces s ON s.id = a.space_id`);
  }

  sharesOf(userId: string): Share[] {
    return this.#sharesOf
      .all({ user: userId })
      .map(({ access, ...share }) => ({ ...share, writable: access === 'write' }));
  }

  accessOf(spaceId: string, userId: string): Access | null {
    return this.#sharesOf.all({ user: userId }).find(({ id }) => id === spaceId)?.access ?? null;
  }

  byId(id: string): Space | undefined {
    return this.#db.prepare<[string], Space>('SELECT * FROM spaces WHERE id = ?').get(id);
  }

  find(kind: Space['kind'], ownerId: string | null, slug: string): Space | undefined {
    return this.#db
      .prepare<[string, string, string], Space>(
        "SELECT * FROM spaces WHERE kind = ? AND ifnull(owner_id, '') = ? AND slug = ?",
      )
      .get(kind, ownerId ?? '', slug);
  }

  all(kind: Space['kind']): Space[] {
    return this.#db.prepare<[string], Space>('SELECT * FROM spaces WHERE kind = ? ORDER BY slug').all(kind);
  }

  ownedBy(userId: string): Space[] {
    return this.#db.prepare<[string], Space>('SELECT * FROM spaces WHERE owner_id = ?').all(userId);
  }

  insert(fields: Pick<Space, 'kind' | 'name' | 'slug'> & Partial<Space>): Space {
    const defaults = {
      owner_id: null,
      description: '',
      linked_path: null,
      most_access: 'write' as const,
      everyone: null,
    };
    const space = { ...defaults, ...fields, id: newId(), created_at: new Date().toISOString() };
    this.#db
      .prepare(
        'INSERT INTO spaces VALUES (@id, @kind, @name, @slug, @owner_id, @description, @linked_path, @most_access, @everyone, @created_at)',
      )
      .run(space);
    return space;
  }

  update(space: Space): void {
    this.#db
      .prepare(
        'UPDATE spaces SET name = @name, slug = @slug, owner_id = @owner_id, description = @description, everyone = @everyone WHERE id = @id',
      )
      .run(space);
  }

  delete(id: string): void {
    this.#db.prepare('DELETE FROM spaces WHERE id = ?').run(id);
  }

  /** In the order in which they joined. */
  members(spaceId: string): Member[] {
    return this.#db
      .prepare<[string], Member>(
        'SELECT u.id, u.username AS user, m.access, u.active FROM members m JOIN users u ON u.id = m.user_id WHERE space_id = ? ORDER BY m.rowid',
      )
      .all(spaceId);
  }

  setMember(spaceId: string, userId: string, access: Access | null): void {
    if (access === null) {
      this.#db.prepare('DELETE FROM members WHERE space_id = ? AND user_id = ?').run(spaceId, userId);
    } else {
      this.#db
        .prepare('INSERT INTO members VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET access = excluded.access')
        .run(spaceId, userId, access);
    }
  }
}
