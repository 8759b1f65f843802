import { BerthError } from '../core/errors.ts';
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

export interface Caller {
  principal: Principal;
  /** The same caller as of now. It throws if the key was revoked or an account closed, and makes no account. */
  again(): Principal;
}

export type Authenticate = (credentials: Credentials) => Caller;

type Holder = Grant & { owner: User | undefined };

/** Whom a key acts for, and by which right. */
interface Acting {
  userId: string;
  header: keyof typeof SCOPE_FOR;
}

const SCOPE_FOR = { 'X-User-Id': 'act_for_users', 'X-Berth-User': 'act_for_any_user' } as const;

export function authenticator(parts: { keys: Keys; users: Users; appUsers: AppUsers }): Authenticate {
  const { keys, users, appUsers } = parts;

  function holderOf(key: string | undefined): Holder {
    if (key === undefined) {
      throw new BerthError('unauthenticated', 'Send a key in the header "Authorization: Bearer berth_…".');
    }
    const grant = keys.lookUp(key);
    if (!grant)
      throw new BerthError('unauthenticated', 'This key is unknown or was revoked. Ask for a new one.');
    const owner = grant.userId ? users.byId(grant.userId) : undefined;
    if (grant.userId && !owner?.active) {
      throw new BerthError('unauthenticated', "This key's account is deactivated. Ask an admin.");
    }
    return { ...grant, owner };
  }

  function actingFor(holder: Holder, { username, appUserId }: Credentials): Acting | undefined {
    if (username !== undefined && appUserId !== undefined) {
      throw new BerthError('invalid_input', 'Send X-Berth-User or X-User-Id, not both.');
    }
    // Naming the key's own user changes nothing, so it needs no scope.
    if (
      appUserId === undefined &&
      (username === undefined || username.toLowerCase() === holder.owner?.username)
    )
      return undefined;
    const header = appUserId === undefined ? 'X-Berth-User' : 'X-User-Id';
    requireRight(holder, header);
    const user =
      appUserId === undefined ? users.get(username ?? '') : appUsers.findOrCreate(holder.app, appUserId);
    return { userId: user.id, header };
  }

  function principalOf(holder: Holder, acting: Acting | undefined): Principal {
    if (!acting) return { user: holder.owner, scopes: holder.scopes, acting: false, onBox: holder.onBox };
    requireRight(holder, acting.header);
    const user = users.byId(acting.userId);
    if (user?.active) return { user, scopes: [], acting: true };
    throw new BerthError('forbidden', `${user?.username ?? 'That account'} is deactivated. Ask an admin.`);
  }

  return (credentials) => {
    const holder = holderOf(credentials.key);
    const acting = actingFor(holder, credentials);
    return {
      principal: principalOf(holder, acting),
      again: () => principalOf(holderOf(credentials.key), acting),
    };
  };
}

function requireRight({ scopes, owner }: Holder, header: Acting['header']): void {
  if (!scopes.includes(SCOPE_FOR[header])) {
    throw new BerthError('forbidden', `${header} needs a key with the ${SCOPE_FOR[header]} scope.`);
  }
  if (owner?.role === 'viewer')
    throw new BerthError('forbidden', "A viewer's key cannot act for anybody else.");
}
