import type { AppLink, LinkedUser } from '../accounts/app-links.ts';
import type { AppUser } from '../accounts/app-users.ts';
import type { App, AppDefaults } from '../accounts/apps.ts';
import type { GroupChat } from '../accounts/group-accounts.ts';
import type { Sender } from '../accounts/writers.ts';
import type { OwnAddress } from '../core/own-address.ts';
import type { Pending } from '../sharing/access-changes.ts';
import { path, type Transport } from './transport.ts';

/** An admin names the app. An app's key means its own. */
export interface OfApp {
  app?: string;
}

type Unlinked = { restored: string | null };

export function appsApi(http: Transport) {
  return {
    address: () => http.json<OwnAddress>('GET', '/v1/address'),

    apps: {
      list: () => http.json<{ apps: App[] }>('GET', '/v1/apps'),
      update: (name: string, json: Partial<AppDefaults>) =>
        http.json<App>('PATCH', path`/v1/apps/${name}`, { json }),
      /** The apps that there are, and their ids that lead to the caller's account. */
      mine: () => http.json<{ apps: string[]; links: AppLink[] }>('GET', '/v1/me/apps'),
      /** Lets that app's id of the caller lead to their account. It needs a sign-in. */
      linkCode: (app: string) =>
        http.json<{ code: string; expires_at: string }>('POST', path`/v1/me/apps/${app}/code`),
      unlinkMine: (app: string, id: string) =>
        http.json<Unlinked>('DELETE', path`/v1/me/apps/${app}/links/${id}`),
    },

    /** By the bridge's own ids, on a client that acts for nobody. */
    groupChats: {
      /** An admin who names no app gets those of all. */
      list: ({ app }: OfApp = {}) =>
        http.json<{ group_chats: GroupChat[] }>('GET', '/v1/group-chats', { query: { app } }),
      setWriters: (id: string, writers: Sender[], { app }: OfApp = {}) =>
        http.json<GroupChat>('PUT', path`/v1/group-chats/${id}/writers`, {
          json: { writers },
          query: { app },
        }),
      delete: (id: string, { app }: OfApp = {}) =>
        http.json<{ pending: Pending[] }>('DELETE', path`/v1/group-chats/${id}`, { query: { app } }),
    },

    /** By the app's own ids, on a client that acts for nobody. */
    appUsers: {
      list: ({ app }: OfApp = {}) =>
        http.json<{ users: AppUser[] }>('GET', '/v1/app/users', { query: { app } }),
      get: (id: string, { app }: OfApp = {}) =>
        http.json<AppUser>('GET', path`/v1/app/users/${id}`, { query: { app } }),
      delete: (id: string, { app }: OfApp = {}) =>
        http.json<{ pending: Pending[] }>('DELETE', path`/v1/app/users/${id}`, { query: { app } }),
      /** Whoever opens it can decide this user's approvals, so keep it from the model. */
      signInLink: (id: string, { app }: OfApp = {}) =>
        http.json<{ link: string; expires_at: string }>('POST', path`/v1/app/users/${id}/sign-in-link`, {
          query: { app },
        }),
      link: (id: string, code: string, { app }: OfApp = {}) =>
        http.json<LinkedUser>('PUT', path`/v1/app/users/${id}/link`, { json: { code }, query: { app } }),
      unlink: (id: string, { app }: OfApp = {}) =>
        http.json<Unlinked>('DELETE', path`/v1/app/users/${id}/link`, { query: { app } }),
    },
  };
}
