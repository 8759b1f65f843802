import { BerthError } from '../core/errors.ts';
import type { Scope } from '../core/roles.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { AppUsers } from './app-users.ts';
import type { Grant, Keys } from './keys.ts';
import type { Users } from './users.ts';

export interface Credentials {
  key: string | undefined;
  /** From X-Berth-User. */
  username: string | undefined;
  /** From X-User-Id. */
  appUserId: string | undefined;
}

export type Authenticate = (credentials: Credentials) => Principal;

export function authenticator(parts: { keys: Keys; users: Users; appUsers: AppUsers }): Authenticate {
  const { keys, users, appUsers } = parts;

  function actedFor(grant: Grant, { username, appUserId }: Credentials): User | undefined {
    if (username !== undefined && appUserId !== undefined) {
      throw new BerthError('invalid_input', 'Send X-Berth-User or X-User-Id, not both.');
    }
    if (appUserId !== undefined) {
      requireScope(grant, 'act_for_users', 'X-User-Id');
      return appUsers.findOrCreate(grant.app, appUserId);
    }
    // Naming the key's own user changes nothing, so it needs no scope.
    if (username === undefined || (grant.userId && users.find(username)?.id === grant.userId))
      return undefined;
    requireScope(grant, 'act_for_any_user', 'X-Berth-User');
    return users.get(username);
  }

  return (credentials) => {
    if (credentials.key === undefined) {
      throw new BerthError('unauthenticated', 'Send a key in the header "Authorization: Bearer berth_…".');
    }
    const grant = keys.lookUp(credentials.key);
    if (!grant)
      throw new BerthError('unauthenticated', 'This key is unknown or was revoked. Ask for a new one.');
    const owner = grant.userId ? users.byId(grant.userId) : undefined;
    if (grant.userId && !owner?.active) {
      throw new BerthError('unauthenticated', "This key's account is deactivated. Ask an admin.");
    }

    const user = actedFor(grant, credentials);
    if (!user) return { user: owner, scopes: grant.scopes, acting: false, onBox: grant.onBox };
    if (!user.active) throw new BerthError('forbidden', `${user.username} is deactivated. Ask an admin.`);
    return { user, scopes: [], acting: true };
  };
}

function requireScope(grant: Grant, scope: Scope, header: string): void {
  if (!grant.scopes.includes(scope)) {
    throw new BerthError('forbidden', `${header} needs a key with the ${scope} scope.`);
  }
}
