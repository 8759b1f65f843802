import { z } from 'zod';
import type { AppLinks } from '../../accounts/app-links.ts';
import type { AppUsers } from '../../accounts/app-users.ts';
import type { Apps } from '../../accounts/apps.ts';
import type { SignInLinks } from '../../accounts/sign-in-links.ts';
import { LIMITS } from '../../core/limits.ts';
import { labelSchema } from '../../core/names.ts';
import type { OwnAddress } from '../../core/own-address.ts';
import { APP_ROLES } from '../../core/roles.ts';
import { userOf } from '../../policy/capabilities.ts';
import { groupNameSchema } from '../../policy/group.ts';
import { ACCESS } from '../../sharing/spaces.ts';
import { type Browser, deviceOf } from '../browser.ts';
import { type Route, route } from '../route.ts';

interface Parts {
  apps: Apps;
  appUsers: AppUsers;
  links: AppLinks;
  signInLinks: SignInLinks;
  browser: Browser;
  address(): OwnAddress;
}

const ofApp = z.strictObject({ app: labelSchema.optional() });
const secret = z.string().trim().max(200);
const folder = z.strictObject({ name: z.string().max(255), access: z.enum(ACCESS) });

export function appRoutes(parts: Parts): Route[] {
  return [...forAdmins(parts), ...forApps(parts), ...forPeople(parts)];
}

function forAdmins({ apps }: Parts): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/apps',
      needs: 'admin',
      handle: () => ({ apps: apps.names().map((name) => apps.get(name)) }),
    }),
    route({
      method: 'PATCH',
      path: '/v1/apps/:name',
      needs: 'admin',
      body: z
        .strictObject({
          role: z.enum(APP_ROLES),
          group: groupNameSchema,
          folders: z.array(folder).max(LIMITS.sharesPerUser),
        })
        .partial(),
      handle: ({ principal, params, body }) => apps.change(principal, params.name, body),
    }),
  ];
}

function forApps({ apps, appUsers, links, signInLinks }: Parts): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/app/users',
      needs: 'app.manage',
      query: ofApp,
      handle: ({ principal, query }) => ({ users: appUsers.list(apps.meantBy(principal, query.app)) }),
    }),
    route({
      method: 'GET',
      path: '/v1/app/users/:id',
      needs: 'app.manage',
      query: ofApp,
      handle: ({ principal, query, params }) => appUsers.get(apps.meantBy(principal, query.app), params.id),
    }),
    route({
      method: 'DELETE',
      path: '/v1/app/users/:id',
      needs: 'app.manage',
      query: ofApp,
      endsAccess: true,
      handle: ({ principal, query, params }) =>
        appUsers.delete(principal, apps.meantBy(principal, query.app), params.id),
    }),
    route({
      method: 'POST',
      path: '/v1/app/users/:id/sign-in-link',
      needs: 'app.manage',
      query: ofApp,
      status: 201,
      handle: ({ principal, query, params }) =>
        signInLinks.mint(principal, apps.meantBy(principal, query.app), params.id),
    }),
    route({
      method: 'PUT',
      path: '/v1/app/users/:id/link',
      needs: 'app.manage',
      query: ofApp,
      body: z.strictObject({ code: secret }),
      endsAccess: true,
      handle: ({ principal, query, params, body }) =>
        links.link(principal, apps.meantBy(principal, query.app), params.id, body.code),
    }),
    route({
      method: 'DELETE',
      path: '/v1/app/users/:id/link',
      needs: 'app.manage',
      query: ofApp,
      endsAccess: true,
      handle: ({ principal, query, params }) =>
        links.unlink(principal, apps.meantBy(principal, query.app), params.id),
    }),
  ];
}

function forPeople({ apps, links, signInLinks, browser, address }: Parts): Route[] {
  return [
    route({ method: 'GET', path: '/v1/address', needs: 'key.manage', handle: address }),
    route({
      method: 'GET',
      path: '/v1/me/apps',
      needs: 'account.read',
      handle: ({ principal }) => ({ apps: apps.names(), links: links.of(userOf(principal)) }),
    }),
    route({
      method: 'POST',
      path: '/v1/me/apps/:app/code',
      needs: 'app.consent',
      status: 201,
      handle: ({ principal, params }) => links.consent(principal, params.app),
    }),
    route({
      method: 'DELETE',
      path: '/v1/me/apps/:app/links/:id',
      needs: 'account.manage',
      endsAccess: true,
      handle: ({ principal, params }) => links.unlink(principal, params.app, params.id, userOf(principal)),
    }),
    route({
      method: 'POST',
      path: '/v1/sign-in/link',
      needs: 'nothing',
      body: z.strictObject({ token: secret }),
      handle: (request) => browser.signIn(request, signInLinks.enter(request.body.token, deviceOf(request))),
    }),
  ];
}
