import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { usernameSchema } from '../core/names.ts';
import { DEFAULT_GROUP } from '../policy/group.ts';
import type { User } from '../policy/principal.ts';
import type { Database } from '../store/database.ts';
import type { Accounts } from './accounts.ts';
import type { Users } from './users.ts';

interface Parts {
  db: Database;
  users: Users;
  accounts: Accounts;
  maxPerApp: number;
}

/** Everybody for whom an app sent such a thing would share one home. */
export function isUnfilled(externalId: string): boolean {
  return /^(\{\{.*\}\}|\$\{.*\}|undefined|null|None|)$/.test(externalId);
}

/** What an app's user will be, once their first call is allowed. */
export const NEWCOMER: User = {
  id: '',
  username: '',
  role: 'operator',
  group: DEFAULT_GROUP,
  active: true,
  created_at: '',
};

/** The accounts of other apps' users, matched by the app's whole id and never by a name made from it. */
export class AppUsers {
  readonly #parts: Parts;
  readonly #lookUp;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#lookUp = parts.db
      .prepare<[string, string], string>('SELECT user_id FROM app_users WHERE app = ? AND external_id = ?')
      .pluck();
  }

  find(app: string, externalId: string): User | undefined {
    if (externalId.length > LIMITS.appUserIdLength || isUnfilled(externalId)) {
      throw new BerthError(
        'invalid_input',
        `X-User-Id must be the app's own id for the user, of 1 to ${LIMITS.appUserIdLength} characters. ` +
          'If it is a placeholder such as {{USER_ID}}, the app did not fill it in.',
      );
    }
    const id = this.#lookUp.get(app, externalId);
    return id === undefined ? undefined : this.#parts.users.byId(id);
  }

  findOrCreate(app: string, externalId: string): User {
    return this.find(app, externalId) ?? this.#create(app, externalId);
  }

  #create(app: string, externalId: string): User {
    const { db, accounts, maxPerApp } = this.#parts;
    if (Number(db.prepare('SELECT count(*) FROM app_users WHERE app = ?').pluck().get(app)) >= maxPerApp) {
      throw new BerthError(
        'forbidden',
        `This app has made its ${maxPerApp} accounts. An admin can raise max_app_users.`,
      );
    }
    return db.transaction(() => {
      const user = accounts.create({
        username: this.#freeName(externalId),
        role: NEWCOMER.role,
        madeByApp: app,
      });
      db.prepare('INSERT INTO app_users VALUES (?, ?, ?)').run(app, externalId, user.id);
      return user;
    })();
  }

  /** Always with a suffix, so that an app cannot take the name that a member would want. */
  #freeName(externalId: string): string {
    const readable = (externalId.split('@')[0] ?? '').replace(/[^a-z0-9._-]+/gi, '-').slice(0, 24);
    const stem = usernameSchema.safeParse(readable).data ?? 'user';
    for (;;) {
      const name = `${stem}-${newId(4)}`;
      if (!this.#parts.users.find(name)) return name;
    }
  }
}
