import { z } from 'zod';
import type { Invites } from '../../accounts/invites.ts';
import type { Logins } from '../../accounts/logins.ts';
import { passwordSchema } from '../../accounts/passwords.ts';
import { labelSchema, usernameSchema } from '../../core/names.ts';
import { ROLES } from '../../core/roles.ts';
import { groupNameSchema } from '../../policy/group.ts';
import { type Browser, deviceOf } from '../browser.ts';
import { type Route, route } from '../route.ts';

// In a body and never in a path, which proxies log.
const token = z.string().trim().max(200);

export function inviteRoutes(invites: Invites, logins: Logins, browser: Browser): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/invites',
      needs: 'admin',
      handle: () => ({ invites: invites.list() }),
    }),
    route({
      method: 'POST',
      path: '/v1/invites',
      needs: 'admin',
      body: z.strictObject({ role: z.enum(ROLES), group: groupNameSchema, note: labelSchema }).partial(),
      status: 201,
      handle: ({ principal, body }) => invites.create(principal, body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/invites/:id',
      needs: 'admin',
      handle({ principal, params }) {
        invites.revoke(principal, params.id);
        return { id: params.id };
      },
    }),
    route({
      method: 'POST',
      path: '/v1/invites/check',
      needs: 'nothing',
      body: z.strictObject({ token }),
      handle({ body }) {
        const { role, group, expires_at } = invites.get(body.token);
        return { role, group, expires_at };
      },
    }),
    route({
      method: 'POST',
      path: '/v1/invites/accept',
      needs: 'nothing',
      body: z.strictObject({
        token,
        username: z.string().trim().pipe(usernameSchema),
        password: passwordSchema,
      }),
      status: 201,
      async handle(request) {
        const { token, username, password } = request.body;
        const user = await invites.accept(token, username, password);
        return browser.signIn(request, logins.begin(user, 'password', deviceOf(request)));
      },
    }),
  ];
}
