import { z } from 'zod';
import type { Logins } from '../../accounts/logins.ts';
import type { Pairings } from '../../accounts/pairings.ts';
import { labelSchema, usernameSchema } from '../../core/names.ts';
import { type Browser, deviceOf } from '../browser.ts';
import { type Route, route } from '../route.ts';

export function pairingRoutes(pairings: Pairings, logins: Logins, browser: Browser): Route[] {
  return [
    route({
      method: 'POST',
      path: '/v1/pairings',
      needs: 'nothing',
      body: z.strictObject({
        username: z.string().trim().pipe(usernameSchema),
        name: labelSchema.optional(),
      }),
      status: 201,
      handle(request) {
        const { name, address } = deviceOf(request);
        return pairings.request(request.body.username, { name: request.body.name ?? name, address });
      },
    }),
    route({
      method: 'POST',
      path: '/v1/pairings/claim',
      needs: 'nothing',
      // It may push out the user's oldest sign-in.
      endsAccess: true,
      body: z.strictObject({ token: z.string().max(200) }),
      handle(request) {
        const approved = pairings.claim(request.body.token);
        if (!approved) return { state: 'pending' };
        const login = logins.begin(approved.user, 'device', {
          name: approved.name,
          address: request.visitor.address,
        });
        return { state: 'paired', ...browser.signIn(request, login) };
      },
    }),
    route({
      method: 'GET',
      path: '/v1/pairings',
      needs: 'admin',
      handle: () => ({ pairings: pairings.pending() }),
    }),
    route({
      method: 'POST',
      path: '/v1/pairings/approve',
      needs: 'admin',
      body: z.strictObject({ username: z.string(), code: z.string().max(32) }),
      handle: ({ principal, body }) => pairings.approve(principal, body.username, body.code),
    }),
    route({
      method: 'DELETE',
      path: '/v1/pairings/:id',
      needs: 'admin',
      handle({ principal, params }) {
        pairings.deny(principal, params.id);
        return { id: params.id };
      },
    }),
  ];
}
