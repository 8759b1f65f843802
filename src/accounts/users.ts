import { BerthError, systemCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import type { Role } from '../core/roles.ts';
import { DEFAULT_GROUP } from '../policy/group.ts';
import type { User } from '../policy/principal.ts';
import type { Access } from '../sharing/spaces.ts';
import type { Database } from '../store/database.ts';

export interface NewAccount {
  username: string;
  role: Role;
  group?: string;
  passwordHash?: string;
  madeByApp?: string;
  groupChat?: string;
  folders?: { id: string; access: Access }[];
}

export type ListedUser = User & { made_by_app?: string };

type Row = Omit<User, 'active' | 'group_chat'> & { active: number; group_chat: string | null };

const SELECT =
  'SELECT id, username, role, security_group AS "group", active, created_at, group_chat FROM users';

/** The table of users. What a change means for their computers is in accounts.ts. */
export class Users {
  readonly #db: Database;
  readonly #byId;
  readonly #byName;

  constructor(db: Database) {
    this.#db = db;
    this.#byId = db.prepare<[string], Row>(`${SELECT} WHERE id = ?`);
    this.#byName = db.prepare<[string], Row>(`${SELECT} WHERE username = ?`);
  }

  byId(id: string): User | undefined {
    const row = this.#byId.get(id);
    return row && toUser(row);
  }

  find(username: string): User | undefined {
    const row = this.#byName.get(username.toLowerCase());
    return row && toUser(row);
  }

  get(username: string): User {
    const user = this.find(username);
    if (user) return user;
    const named = username.slice(0, 64);
    throw new BerthError('not_found', `There is no user named ${JSON.stringify(named)}.`, {
      details: { username: named },
    });
  }

  /** For whatever would give somebody a way in to the account. */
  person(username: string): User {
    const user = this.get(username);
    if (user.group_chat === undefined) return user;
    throw new BerthError(
      'invalid_input',
      `${user.username} is a group chat's account. It has no password, key or admin rights; its bridge acts for it.`,
    );
  }

  list(): User[] {
    return this.#db.prepare<[], Row>(`${SELECT} ORDER BY username`).all().map(toUser);
  }

  /** The active people whom no app has made. To anybody who is not one of them, it is empty. */
  household(asker: User): string[] {
    const query = 'SELECT username FROM users WHERE active AND made_by_app IS NULL ORDER BY username';
    const names = this.#db.prepare<[], string>(query).pluck().all();
    return names.includes(asker.username) ? names : [];
  }

  /** For an admin, who must tell people from the accounts that apps have made. */
  listWithMakers(): ListedUser[] {
    const query = 'SELECT id, made_by_app FROM users WHERE made_by_app IS NOT NULL';
    const makers = new Map(this.#db.prepare<[], [string, string]>(query).raw().all());
    return this.list().map((user) => ({ ...user, made_by_app: makers.get(user.id) }));
  }

  /** Of somebody who can run a command, and where possible not of an app's account. */
  firstUsername(): string | undefined {
    const sql = `SELECT username FROM users WHERE active AND role != 'viewer'
      ORDER BY made_by_app IS NOT NULL, username LIMIT 1`;
    return this.#db.prepare<[], string>(sql).pluck().get();
  }

  activeAdmins(): User[] {
    return this.#db.prepare<[], Row>(`${SELECT} WHERE role = 'admin' AND active`).all().map(toUser);
  }

  ofApp(app: string): User[] {
    return this.#db
      .prepare<[string], Row>(`${SELECT} WHERE id IN (SELECT user_id FROM app_reach WHERE app = ?)`)
      .all(app)
      .map(toUser);
  }

  /** The security groups that they may switch among: none, or some that include their own. */
  allowedGroups(id: string): string[] {
    return this.#db
      .prepare<[string], string>('SELECT name FROM allowed_groups WHERE user_id = ? ORDER BY name')
      .pluck()
      .all(id);
  }

  setAllowedGroups(id: string, names: string[]): void {
    this.#db.prepare('DELETE FROM allowed_groups WHERE user_id = ?').run(id);
    for (const name of new Set(names))
      this.#db.prepare('INSERT INTO allowed_groups VALUES (?, ?)').run(id, name);
  }

  passwordHash(id: string): string | undefined {
    const query = this.#db.prepare<[string], string | null>('SELECT password_hash FROM users WHERE id = ?');
    return query.pluck().get(id) ?? undefined;
  }

  setPasswordHash(id: string, hash: string): void {
    this.#db.prepare('UPDATE users SET password_hash = ? WHERE id = ?').run(hash, id);
  }

  insert({ username, role, group = DEFAULT_GROUP, passwordHash, madeByApp, groupChat }: NewAccount): User {
    const user = { id: newId(), username, role, group, active: true, created_at: new Date().toISOString() };
    uniquely(username, () =>
      this.#db
        .prepare(
          'INSERT INTO users (id, username, role, security_group, password_hash, made_by_app, group_chat, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
        )
        .run(user.id, username, role, group, passwordHash, madeByApp, groupChat, user.created_at),
    );
    return groupChat === undefined ? user : { ...user, group_chat: groupChat };
  }

  update({ id, username, role, group, active }: User): void {
    uniquely(username, () =>
      this.#db
        .prepare('UPDATE users SET username = ?, role = ?, security_group = ?, active = ? WHERE id = ?')
        .run(username, role, group, Number(active), id),
    );
  }

  delete(id: string): void {
    this.#db.prepare('DELETE FROM users WHERE id = ?').run(id);
  }
}

function toUser({ group_chat, ...row }: Row): User {
  return { ...row, active: row.active === 1, ...(group_chat !== null && { group_chat }) };
}

function uniquely(username: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (systemCode(error) !== 'SQLITE_CONSTRAINT_UNIQUE') throw error;
    throw new BerthError('conflict', `There is already a user named ${username}. Choose another name.`);
  }
}
