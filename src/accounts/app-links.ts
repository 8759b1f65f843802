import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { timestamp } from '../core/time.ts';
import { userOf } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { Passes } from './app-passes.ts';
import type { AppUser, AppUsers } from './app-users.ts';
import type { Apps } from './apps.ts';
import type { SignIns } from './sign-ins.ts';
import { doneBy } from './trail.ts';
import type { Users } from './users.ts';

export interface AppLink {
  app: string;
  id: string;
  linked_at: string;
}

/** `set_aside` names the account that the app had made for the id. It is kept as it is, and returns on unlinking. */
export type LinkedUser = AppUser & { set_aside: string | null };

interface Parts {
  db: Database;
  users: Users;
  signIns: SignIns;
  apps: Apps;
  appUsers: AppUsers;
  audit: Audit;
}

/** Over 80 bits, so that an app cannot find one by trying. */
const CODE_LENGTH = 16;

/** Ties an app's id to a person's own account. The person gives a code, and the app says whose id it goes with. */
export class AppLinks {
  readonly #parts: Parts;
  readonly #codes: Passes;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#codes = new Passes(parts.db, 'link code');
  }

  of(user: User): AppLink[] {
    return this.#parts.db
      .prepare<[string], AppLink>(
        'SELECT app, external_id AS id, linked_at FROM app_links WHERE user_id = ? ORDER BY linked_at',
      )
      .all(user.id);
  }

  consent(caller: Principal, app: string): { code: string; expires_at: string } {
    const { apps, audit } = this.#parts;
    const user = userOf(caller);
    const code = newId(CODE_LENGTH);
    const pass = { app: apps.requireKnown(app), userId: user.id, madeWith: caller.credential?.id ?? '' };
    const expires_at = this.#codes.keep(code, pass);
    audit.record('security.app_link_offered', doneBy(caller, user, { name: app }));
    return { code: code.replace(/.{4}(?!$)/g, '$&-'), expires_at };
  }

  link(caller: Principal, app: string, id: string, code: string): LinkedUser {
    const { db, users, signIns, appUsers, audit } = this.#parts;
    const before = appUsers.find(app, id);
    const pass = this.#codes.find(code.toLowerCase().replace(/[\s-]/g, ''));
    const user = pass?.app === app && signIns.ownerOf(pass.madeWith) && users.byId(pass.userId);
    if (!user) {
      throw new BerthError(
        'not_found',
        `This code has been used, has expired or is not for ${app}. Its owner can get another under Settings, Keys.`,
      );
    }
    if (before?.linked || before?.user.id === user.id) {
      const next = before.user.id === user.id ? 'Nothing needs to change.' : 'Unlink it first.';
      throw new BerthError('conflict', `This id already leads to ${before.user.username}. ${next}`);
    }
    const set_aside = before?.user.username ?? null;
    db.transaction(() => {
      this.#codes.useUp(pass);
      db.prepare('INSERT INTO app_links VALUES (?, ?, ?, ?)').run(app, id, user.id, timestamp());
      audit.record('security.app_linked', doneBy(caller, user, { name: app, id, set_aside }));
    })();
    return { id, user, linked: true, set_aside };
  }

  /** With `owner`, only a link to that account. `restored` names the account that the id leads to again. */
  unlink(caller: Principal, app: string, id: string, owner?: User): { restored: string | null } {
    const { db, appUsers, audit } = this.#parts;
    const entry = appUsers.find(app, id);
    if (!entry?.linked || (owner && owner.id !== entry.user.id))
      throw new BerthError('not_found', 'There is no such link.');
    db.prepare('DELETE FROM app_links WHERE app = ? AND external_id = ?').run(app, id);
    audit.record('security.app_unlinked', doneBy(caller, entry.user, { name: app, id }));
    return { restored: appUsers.find(app, id)?.user.username ?? null };
  }
}
