import { BerthError, systemCode } from '../../core/errors.ts';
import type { Space } from '../../sharing/spaces.ts';
import { type Database, openDatabase } from '../../store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../store/system-schema.ts';

type Row = Record<string, unknown>;

const OWN = 'user_id = @id';
const PROJECTS = 'SELECT id FROM spaces WHERE owner_id = @id';
const GROUPS = `SELECT security_group FROM users WHERE id = @id UNION SELECT name FROM allowed_groups WHERE ${OWN}`;
const BLOCKS = `${OWN} OR blocked_id = @id`;
const KEYS = "purpose NOT IN ('providers', 'connectors', 'backups')";

/** What makes up an account, by table. Keys and sign-ins are left out: one that was revoked must not come back. */
const ACCOUNT = {
  security_groups: `name IN (${GROUPS})`,
  allowed_groups: OWN,
  app_users: OWN,
  app_links: OWN,
  writers: OWN,
  token_usage: OWN,
  disk_limits: `id = @id OR id IN (${PROJECTS})`,
};

/** Writes a system.db with one person's rows alone. So the usual migrations keep old backups readable. */
export function exportPerson(from: Database, id: string, file: string): void {
  const to = openDatabase(file, SYSTEM_MIGRATIONS);
  const all = {
    users: 'id = @id',
    ...ACCOUNT,
    blocks: BLOCKS,
    secrets: OWN,
    data_keys: KEYS,
    spaces: 'owner_id = @id',
    members: `${OWN} OR space_id IN (${PROJECTS})`,
  };
  try {
    // Memberships name folders and people that are not in it.
    to.pragma('foreign_keys = OFF');
    to.transaction(() => {
      for (const [table, condition] of Object.entries(all))
        insert(to, table, select(from, table, condition, id));
    })();
  } finally {
    to.close();
  }
}

/** One person's rows in the system.db of a backup, and their way into that of this box. */
export class PersonRecords {
  readonly #from: Database;
  readonly #to: Database;
  readonly #id: string;

  constructor(from: Database, to: Database, id: string) {
    this.#from = from;
    this.#to = to;
    this.#id = id;
  }

  /** Those of their own that this box does not have. One that was handed on stays with its new owner. */
  lostProjects(): Space[] {
    return this.#from
      .prepare<[string], Space>('SELECT * FROM spaces WHERE owner_id = ?')
      .all(this.#id)
      .filter(({ id }) => !this.#has('spaces', id));
  }

  /** The people of this box who were in those projects. */
  collaborators(): string[] {
    const members = this.lostProjects().flatMap(({ id }) =>
      select(this.#from, 'members', 'space_id = @id', id),
    );
    return members.map(({ user_id }) => String(user_id)).filter((id) => this.#has('users', id));
  }

  /** For somebody whom this box does not have. They get back their place in each folder that still exists. */
  addAccount(username: string): void {
    const [user] = this.#own('users', 'id = @id');
    try {
      insert(this.#to, 'users', [{ ...user, username }], 'INSERT');
    } catch (error) {
      if (systemCode(error) !== 'SQLITE_CONSTRAINT_UNIQUE') throw error;
      throw new BerthError(
        'conflict',
        `This box has another account for ${username}. Rename or delete that one first.`,
      );
    }
    for (const [table, condition] of Object.entries(ACCOUNT))
      insert(this.#to, table, this.#own(table, condition));
    this.#addMembers(this.#own('members', OWN));
    const blocks = this.#own('blocks', BLOCKS).filter(
      ({ user_id, blocked_id }) => this.#has('users', user_id) && this.#has('users', blocked_id),
    );
    insert(this.#to, 'blocks', blocks);
  }

  addProjects(projects: Space[]): void {
    const taken = this.#to.prepare(
      "SELECT 1 FROM spaces WHERE kind = 'project' AND owner_id = ? AND slug = ?",
    );
    for (const project of projects) {
      let { slug } = project;
      for (let number = 2; taken.get(this.#id, slug); number++) slug = `${project.slug}-${number}`;
      this.#to.prepare('DELETE FROM deleted_projects WHERE id = ?').run(project.id);
      insert(this.#to, 'spaces', [{ ...project, slug }], 'INSERT');
      this.#addMembers(select(this.#from, 'members', 'space_id = @id', project.id));
    }
  }

  /** The backup's data keys must be under this box's master key by now. They open what came with them, and seal nothing new. */
  replaceSecrets(): void {
    insert(
      this.#to,
      'data_keys',
      this.#own('data_keys', KEYS).map((key) => ({ ...key, retired: 1 })),
    );
    this.#to.prepare('DELETE FROM secrets WHERE user_id = ?').run(this.#id);
    insert(this.#to, 'secrets', this.#own('secrets', OWN));
  }

  #addMembers(members: Row[]): void {
    const known = members.filter(
      ({ space_id, user_id }) => this.#has('spaces', space_id) && this.#has('users', user_id),
    );
    insert(this.#to, 'members', known);
  }

  #own(table: string, condition: string): Row[] {
    return select(this.#from, table, condition, this.#id);
  }

  #has(table: 'users' | 'spaces', id: unknown): boolean {
    return this.#to.prepare(`SELECT 1 FROM ${table} WHERE id = ?`).get(id) !== undefined;
  }
}

function select(db: Database, table: string, condition: string, id: string): Row[] {
  return db
    .prepare<[object], Row>(`SELECT * FROM ${table} WHERE (${condition}) AND @id IS NOT NULL`)
    .all({ id });
}

/** By default a row that the box has already wins. */
function insert(db: Database, table: string, rows: Row[], verb = 'INSERT OR IGNORE'): void {
  for (const row of rows) {
    const columns = Object.keys(row);
    db.prepare(
      `${verb} INTO ${table} (${columns.map((name) => `"${name.replaceAll('"', '""')}"`)}) VALUES (${columns.map(() => '?')})`,
    ).run(Object.values(row));
  }
}
