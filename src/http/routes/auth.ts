import { z } from 'zod';
import type { Logins } from '../../accounts/logins.ts';
import { passwordSchema } from '../../accounts/passwords.ts';
import { BerthError } from '../../core/errors.ts';
import { type Browser, deviceOf } from '../browser.ts';
import { type Route, route } from '../route.ts';

const typedPassword = z.string().max(1024);
const whose = z.strictObject({ user: z.string().optional() });

export function authRoutes(logins: Logins, browser: Browser): Route[] {
  return [
    route({
      method: 'POST',
      path: '/v1/sign-in',
      needs: 'nothing',
      // It may push out the user's oldest sign-in.
      endsAccess: true,
      body: z.strictObject({ username: z.string().trim().max(64), password: typedPassword }),
      async handle(request) {
        const { username, password } = request.body;
        return browser.signIn(request, await logins.withPassword(username, password, deviceOf(request)));
      },
    }),
    route({
      method: 'POST',
      path: '/v1/sign-out',
      needs: 'account.manage',
      endsAccess: true,
      handle(request) {
        const { signedIn, credential } = request.principal;
        if (!signedIn || !credential) {
          throw new BerthError('invalid_input', 'A key is not signed in. To end it, revoke it.');
        }
        logins.end(request.principal, credential.id);
        browser.signOut(request);
        return {};
      },
    }),
    route({
      method: 'GET',
      path: '/v1/sign-ins',
      needs: 'account.read',
      query: whose,
      handle: ({ principal, query }) => ({ sign_ins: logins.list(principal, query.user) }),
    }),
    route({
      method: 'DELETE',
      path: '/v1/sign-ins',
      needs: 'account.manage',
      endsAccess: true,
      query: whose,
      handle: ({ principal, query }) => ({ ended: logins.endAll(principal, query.user) }),
    }),
    route({
      method: 'DELETE',
      path: '/v1/sign-ins/:id',
      needs: 'account.manage',
      endsAccess: true,
      handle({ principal, params }) {
        logins.end(principal, params.id);
        return { id: params.id };
      },
    }),
    route({
      method: 'PUT',
      path: '/v1/me/password',
      needs: 'account.manage',
      endsAccess: true,
      body: z.strictObject({ current_password: typedPassword, password: passwordSchema }),
      async handle({ principal, body, visitor: { address }, signal }) {
        await logins.changePassword(principal, body, { address, signal });
        return {};
      },
    }),
    route({
      method: 'PUT',
      path: '/v1/users/:username/password',
      needs: 'admin',
      endsAccess: true,
      body: z.strictObject({ password: passwordSchema }),
      handle: ({ principal, params, body, signal }) =>
        logins.resetPassword(principal, params.username, body.password, signal),
    }),
  ];
}
