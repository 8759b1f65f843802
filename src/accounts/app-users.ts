import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Pending } from '../sharing/access-changes.ts';
import type { Database } from '../store/database.ts';
import type { Accounts } from './accounts.ts';
import { type AppIdentity, requireUsableId, usernameStem } from './app-identity.ts';
import { type Apps, requireAppGroup } from './apps.ts';
import type { Users } from './users.ts';

export interface AppUser {
  /** The app's own id. */
  id: string;
  user: User;
  /** The account is a person's own, and not one that the app made. */
  linked: boolean;
}

interface Parts {
  db: Database;
  users: Users;
  groups: Groups;
  apps: Apps;
  accounts: Accounts;
  maxPerApp: number;
}

type Row = { id: string; userId: string; linked: number };

const ENTRIES = `SELECT external_id AS id, user_id AS userId, max(linked) AS linked FROM
  (SELECT app, external_id, user_id, 1 AS linked FROM app_links UNION ALL SELECT *, 0 FROM app_users)`;

/** The accounts of other apps' users, matched by the app's whole id and never by a name made from it. */
export class AppUsers {
  readonly #parts: Parts;
  readonly #lookUp;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#lookUp = parts.db.prepare<[string, string], Row>(
      `${ENTRIES} WHERE app = ? AND external_id = ? GROUP BY external_id`,
    );
  }

  find(app: string, id: string): AppUser | undefined {
    requireUsableId(id);
    const row = this.#lookUp.get(app, id);
    return row && this.#entry(row);
  }

  get(app: string, id: string): AppUser {
    const found = this.find(app, id);
    if (found) return found;
    throw new BerthError('not_found', `${app} has no user with this id. One is made at their first call.`);
  }

  list(app: string): AppUser[] {
    return this.#parts.db
      .prepare<[string], Row>(`${ENTRIES} WHERE app = ? GROUP BY external_id`)
      .all(app)
      .flatMap((row) => this.#entry(row) ?? []);
  }

  /** What an app's user will be, once their first call is allowed. */
  newcomer(app: string): User {
    const { role, group } = this.#parts.apps.get(app);
    return { id: '', username: '', role, group, active: true, created_at: '' };
  }

  create(app: string, identity: AppIdentity, caller: Principal): User {
    const { db, apps, groups, accounts, maxPerApp } = this.#parts;
    const { role, group, folders, accounts: made } = apps.get(app);
    if (made >= maxPerApp) {
      throw new BerthError(
        'forbidden',
        `This app has made its ${maxPerApp} accounts. An admin can raise max_app_users.`,
      );
    }
    requireAppGroup(groups, group);
    return db.transaction(() => {
      const username = this.#freeName(usernameStem(app, identity));
      const user = accounts.create({ username, role, group, folders, madeByApp: app }, caller);
      db.prepare('INSERT INTO app_users VALUES (?, ?, ?)').run(app, identity.id, user.id);
      return user;
    })();
  }

  /** Refuses an account that is more than the app's: one that it did not make, or that has become a person's own. */
  requireOwn({ user, linked }: Omit<AppUser, 'id'>): User {
    const refusal = (why: string): BerthError =>
      new BerthError(
        'forbidden',
        `${user.username} ${why}, so an app can neither delete it nor sign in to it.`,
      );
    if (linked) throw refusal('is an account that its owner linked');
    if (user.role === 'admin') throw refusal('is an admin');
    if (this.#parts.users.passwordHash(user.id) !== undefined) throw refusal('has a password');
    return user;
  }

  delete(caller: Principal, app: string, id: string): Promise<{ pending: Pending[] }> {
    return this.#parts.accounts.delete(this.requireOwn(this.get(app, id)).username, caller);
  }

  #entry({ id, userId, linked }: Row): AppUser | undefined {
    const user = this.#parts.users.byId(userId);
    return user && { id, user, linked: linked === 1 };
  }

  /** Always with a suffix, so that an app cannot take the name that a member would want. */
  #freeName(stem: string): string {
    for (;;) {
      const name = `${stem}-${newId(4)}`;
      if (!this.#parts.users.find(name)) return name;
    }
  }
}
