import type { UserChange, UserWithGroups } from '../accounts/accounts.ts';
import type { AllowedGroup } from '../accounts/group-choice.ts';
import type { Invite, NewInvite } from '../accounts/invites.ts';
import type { ApiKey, NewKey } from '../accounts/keys.ts';
import type { Pairing } from '../accounts/pairings.ts';
import type { SignIn } from '../accounts/sign-ins.ts';
import type { ListedUser } from '../accounts/users.ts';
import type { Scope } from '../core/roles.ts';
import type { SignedIn } from '../http/browser.ts';
import type { NewUser } from '../http/routes/users.ts';
import type { User } from '../policy/principal.ts';
import type { Pending } from '../sharing/access-changes.ts';
import { path, type Transport } from './transport.ts';

export interface Me {
  user: User | null;
  scopes: Scope[];
  acting: boolean;
  signed_in: boolean;
  has_password: boolean;
  allowed_groups: AllowedGroup[];
}

export function accountsApi(http: Transport) {
  return {
    me: () => http.json<Me>('GET', '/v1/me'),
    /** To one of `allowed_groups`. It needs a sign-in, or a key with the `approve` scope. */
    switchGroup: (group: string) =>
      http.json<UserWithGroups & { pending: Pending[] }>('PUT', '/v1/me/group', { json: { group } }),
    /** For a page on Berth's own origin: the browser keeps the cookie. */
    signIn: (username: string, password: string) =>
      http.json<SignedIn>('POST', '/v1/sign-in', { json: { username, password } }),
    /** The token is what follows the `#` of an app's sign-in link. */
    signInByLink: (token: string) => http.json<SignedIn>('POST', '/v1/sign-in/link', { json: { token } }),
    signOut: () => http.json<object>('POST', '/v1/sign-out'),
    changePassword: (current_password: string, password: string) =>
      http.json<object>('PUT', '/v1/me/password', { json: { current_password, password } }),

    /** Whom the caller might share with. */
    people: () => http.json<{ usernames: string[] }>('GET', '/v1/people'),

    users: {
      list: () => http.json<{ users: ListedUser[] }>('GET', '/v1/users'),
      get: (username: string) => http.json<UserWithGroups>('GET', path`/v1/users/${username}`),
      create: (json: NewUser) => http.json<User>('POST', '/v1/users', { json }),
      update: (username: string, json: UserChange) =>
        http.json<UserWithGroups & { pending: Pending[] }>('PATCH', path`/v1/users/${username}`, { json }),
      delete: (username: string) => http.json<{ pending: Pending[] }>('DELETE', path`/v1/users/${username}`),
      resetPassword: (username: string, password: string) =>
        http.json<User>('PUT', path`/v1/users/${username}/password`, { json: { password } }),
    },

    keys: {
      list: () => http.json<{ keys: ApiKey[] }>('GET', '/v1/keys'),
      /** The keys that can open the caller's namespace, whoever holds them. */
      reaching: () => http.json<{ keys: ApiKey[]; box_keys: string[] }>('GET', '/v1/me/keys'),
      create: (json: NewKey) => http.json<ApiKey & { key: string }>('POST', '/v1/keys', { json }),
      revoke: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/keys/${id}`),
    },

    signIns: {
      list: (user?: string) =>
        http.json<{ sign_ins: (SignIn & { current: boolean })[] }>('GET', '/v1/sign-ins', {
          query: { user },
        }),
      end: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/sign-ins/${id}`),
      endAll: (user?: string) => http.json<{ ended: number }>('DELETE', '/v1/sign-ins', { query: { user } }),
    },

    invites: {
      list: () => http.json<{ invites: Invite[] }>('GET', '/v1/invites'),
      create: (json: NewInvite = {}) => http.json<Invite & { link: string }>('POST', '/v1/invites', { json }),
      revoke: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/invites/${id}`),
      /** These two need no key. The token is what follows the link's `#`. */
      check: (token: string) =>
        http.json<Pick<Invite, 'role' | 'group' | 'expires_at'>>('POST', '/v1/invites/check', {
          json: { token },
        }),
      accept: (json: { token: string; username: string; password: string }) =>
        http.json<SignedIn>('POST', '/v1/invites/accept', { json }),
    },

    pairings: {
      list: () => http.json<{ pairings: Pairing[] }>('GET', '/v1/pairings'),
      approve: (username: string, code: string) =>
        http.json<Pairing>('POST', '/v1/pairings/approve', { json: { username, code } }),
      deny: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/pairings/${id}`),
      /** These two are for the device itself, and need no key. */
      request: (json: { username: string; name?: string }) =>
        http.json<Record<'code' | 'token' | 'expires_at', string>>('POST', '/v1/pairings', { json }),
      claim: (token: string) =>
        http.json<{ state: 'pending' | 'paired' }>('POST', '/v1/pairings/claim', { json: { token } }),
    },
  };
}
