import { BerthError } from '../core/errors.ts';
import { timestamp } from '../core/time.ts';
import type { Principal } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { Passes } from './app-passes.ts';
import type { AppUsers } from './app-users.ts';
import type { Keys } from './keys.ts';
import type { Device, Login, Logins } from './logins.ts';
import { newToken } from './tokens.ts';
import { doneBy } from './trail.ts';
import type { Users } from './users.ts';

interface Parts {
  db: Database;
  users: Users;
  keys: Keys;
  appUsers: AppUsers;
  logins: Logins;
  audit: Audit;
  baseUrl(): string;
}

/** One-time links with which an app signs a browser in to an account that it made. */
export class SignInLinks {
  readonly #parts: Parts;
  readonly #links: Passes;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#links = new Passes(parts.db, 'sign-in link');
  }

  mint(caller: Principal, app: string, id: string): { link: string; expires_at: string } {
    const { appUsers, audit, baseUrl } = this.#parts;
    if (caller.signedIn || !caller.credential)
      throw new BerthError('invalid_input', 'A sign-in link lasts as long as its key, so ask with a key.');
    const user = appUsers.requireOwn(appUsers.get(app, id));
    if (!user.active) throw new BerthError('forbidden', `${user.username} is deactivated. Ask an admin.`);
    const token = newToken();
    const expires_at = this.#links.keep(token, { app, userId: user.id, madeWith: caller.credential.id });
    audit.record('security.sign_in_link_created', doneBy(caller, user, { name: app }));
    return { link: `${baseUrl()}/enter#${token}`, expires_at };
  }

  /** The key and the account are judged again, since either may have changed. */
  enter(token: string, device: Device): Login {
    const { users, keys, appUsers, logins } = this.#parts;
    const pass = this.#links.find(token);
    const user = pass && users.byId(pass.userId);
    const key = pass && keys.byId(pass.madeWith);
    if (!pass || !user?.active || !key || (key.expiresAt !== null && key.expiresAt <= timestamp())) {
      throw new BerthError(
        'not_found',
        'This link has been used, has expired or is not whole. Ask the app for a new one.',
      );
    }
    this.#links.useUp(pass);
    return logins.begin(appUsers.requireOwn({ user, linked: false }), 'app', device, key);
  }
}
