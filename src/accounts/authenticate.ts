import { BerthError } from '../core/errors.ts';
import { timestamp } from '../core/time.ts';
import type { Principal, User } from '../policy/principal.ts';
import { type AppIdentity, isUnfilled } from './app-identity.ts';
import type { AppUsers } from './app-users.ts';
import type { GroupAccounts } from './group-accounts.ts';
import type { Grant, Keys } from './keys.ts';
import type { SignIns } from './sign-ins.ts';
import type { Users } from './users.ts';

export interface Credentials {
  key: string | undefined;
  /** A sign-in's token. It counts only without a key. */
  cookie: string | undefined;
  /** From X-Berth-User. */
  username: string | undefined;
  /** From X-User-Id, or Open WebUI's own headers. */
  appUser: AppIdentity | undefined;
  /** From X-Berth-Group-Chat. */
  groupChat?: string;
  /** Chat apps call this path. There an app's key that names no user stands for nobody, whoever owns it. */
  forChatApps?: boolean;
  /** An unfilled id then names nobody, and is no fault. */
  discovery?: true;
  /** So does the id of somebody who has no account yet. */
  makesNoAccount?: true;
}

export interface Caller {
  /** For an app's user who has no account yet, a stand-in that is good only for deciding what they may do. */
  principal: Principal;
  /** The same caller as of now, with their account made. It throws if a key, a sign-in or an account has ended. */
  again(): Principal;
}

export type Authenticate = (credentials: Credentials) => Caller;

/** The caller as themselves. */
type Holder = Principal;

const SCOPE_FOR = {
  'X-User-Id': 'act_for_users',
  'X-Berth-User': 'act_for_any_user',
  'X-Berth-Group-Chat': 'act_for_users',
} as const;
type Header = keyof typeof SCOPE_FOR;

/** Where an app's ids lead: to its users' accounts, or to its group chats'. */
interface Directory extends Pick<AppUsers, 'newcomer' | 'create'> {
  find(app: string, id: string): { user: User } | undefined;
}

export function authenticator(parts: {
  keys: Keys;
  signIns: SignIns;
  users: Users;
  appUsers: AppUsers;
  groupAccounts: GroupAccounts;
}): Authenticate {
  const { keys, signIns, users, appUsers, groupAccounts } = parts;

  function byKey(grant: Grant | undefined): Holder {
    if (!grant) throw unknown('This key is unknown or was revoked. Ask for a new one.');
    const { id, userId, scopes, app, expiresAt, onBox } = grant;
    if (expiresAt !== null && expiresAt <= timestamp())
      throw unknown(`This key expired at ${expiresAt}. Ask for a new one.`);
    const user = userId ? users.byId(userId) : undefined;
    if (userId && !user?.active) throw unknown("This key's account is deactivated. Ask an admin.");
    return { user, scopes, acting: false, onBox, app, credential: { id, expiresAt } };
  }

  function byCookie(token: string): Holder {
    const signIn = signIns.lookUp(token);
    const user = signIn && users.byId(signIn.userId);
    if (!signIn || !user?.active) throw unknown('This sign-in has ended. Sign in again.');
    const credential = { id: signIn.id, expiresAt: signIn.expires_at };
    // Whatever the account becomes, an app's link gives no admin rights.
    const limits = signIn.kind === 'app' ? { scopes: ['approve'] as const, byAppLink: true } : {};
    return { ...signedInAs(user), ...limits, credential };
  }

  function holderOf({ key, cookie }: Credentials): Holder {
    if (key !== undefined) return byKey(keys.lookUp(key));
    if (cookie !== undefined) return byCookie(cookie);
    throw unknown('Sign in, or send a key in the header "Authorization: Bearer berth_…".');
  }

  return (credentials) => {
    const holder = holderOf(credentials);
    const { signedIn, credential } = holder;
    const holderNow = (): Holder =>
      signedIn || !credential ? holderOf(credentials) : byKey(keys.byId(credential.id));
    const header = actingHeader(holder, credentials);
    const { username, appUser, groupChat, forChatApps } = credentials;
    if (!header) {
      const forgotUser = forChatApps && username === undefined && holder.scopes.includes('act_for_users');
      return forgotUser ? forNobody(appUsers, holder, holderNow) : { principal: holder, again: holderNow };
    }

    requireRight(holder, header);
    const actorNow = (): Holder => {
      const current = holderNow();
      requireRight(current, header);
      return current;
    };
    if (groupChat !== undefined)
      return forAppUser(groupAccounts, { ...credentials, appUser: { id: groupChat } }, holder, actorNow);
    if (appUser) return forAppUser(appUsers, { ...credentials, appUser }, holder, actorNow);
    const user = users.get(username ?? '');
    return { principal: actingFor(holder, user), again: () => actingFor(actorNow(), users.byId(user.id)) };
  };
}

function forAppUser(
  appUsers: Directory,
  { appUser, discovery, makesNoAccount }: Credentials & { appUser: AppIdentity },
  holder: Holder,
  actorNow: () => Holder,
): Caller {
  const { app = '' } = holder;
  const find = (): User | undefined => appUsers.find(app, appUser.id)?.user;
  const nameless = discovery && isUnfilled(appUser.id);
  const known = nameless ? undefined : find();
  if (nameless || (!known && makesNoAccount)) return forNobody(appUsers, holder, actorNow);
  let userId = known?.id;
  return {
    principal: actingFor(holder, known ?? appUsers.newcomer(app)),
    again() {
      const current = actorNow();
      const user = find() ?? (userId ? undefined : appUsers.create(app, appUser, current));
      userId ??= user?.id;
      if (user?.id === userId) return actingFor(current, user);
      throw new BerthError('forbidden', 'This id no longer leads to the account that it did. Try again.');
    },
  };
}

/** Never the key's own user, whose home all of the app's users would then share. */
function forNobody(appUsers: Directory, { app = '', credential }: Holder, holderNow: () => Holder): Caller {
  const newcomer = appUsers.newcomer(app);
  const nobody: Principal = { user: undefined, scopes: [], acting: true, credential, newcomer };
  return { principal: nobody, again: () => holderNow() && nobody };
}

/** A sign-in never acts for anybody else, an admin's included. */
export function signedInAs(user: User): Principal {
  return {
    user,
    scopes: user.role === 'admin' ? ['admin', 'approve'] : ['approve'],
    acting: false,
    signedIn: true,
  };
}

function actingHeader({ user }: Holder, { username, appUser, groupChat }: Credentials): Header | undefined {
  if (groupChat !== undefined) {
    if (username === undefined && !appUser) return 'X-Berth-Group-Chat';
    throw new BerthError(
      'invalid_input',
      'Send X-Berth-Group-Chat with no user header. In a group chat, each message names its sender.',
    );
  }
  if (username !== undefined && appUser) {
    throw new BerthError('invalid_input', 'Send X-Berth-User or X-User-Id, not both.');
  }
  if (appUser) return 'X-User-Id';
  // Naming the key's own user changes nothing, so it needs no scope.
  return username === undefined || username.toLowerCase() === user?.username ? undefined : 'X-Berth-User';
}

function requireRight({ scopes, user }: Holder, header: Header): void {
  const scope = SCOPE_FOR[header];
  if (!scopes.includes(scope)) {
    throw new BerthError('forbidden', `${header} needs a key with the ${scope} scope.`, {
      details: { capability: scope },
    });
  }
  if (user?.role === 'viewer')
    throw new BerthError('forbidden', "A viewer's key cannot act for anybody else.");
}

function actingFor({ credential }: Holder, user: User | undefined): Principal {
  if (user?.active) return { user, scopes: [], acting: true, credential };
  throw new BerthError('forbidden', `${user?.username ?? 'That account'} is deactivated. Ask an admin.`);
}

function unknown(message: string): BerthError {
  return new BerthError('unauthenticated', message);
}
