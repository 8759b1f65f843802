import { z } from 'zod';
import type { Keys } from '../../accounts/keys.ts';
import { labelSchema } from '../../core/names.ts';
import { SCOPES } from '../../core/roles.ts';
import { userOf } from '../../policy/capabilities.ts';
import { type Route, route } from '../route.ts';

const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: 'expected a time such as 2027-01-31T12:00:00Z',
  })
  .transform((text) => new Date(text).toISOString());

export function keyRoutes(keys: Keys): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/keys',
      needs: 'account.read',
      handle: ({ principal }) => ({ keys: keys.list(principal) }),
    }),
    route({
      method: 'GET',
      path: '/v1/me/keys',
      needs: 'account.read',
      handle: ({ principal }) => keys.reaching(userOf(principal)),
    }),
    route({
      method: 'POST',
      path: '/v1/keys',
      needs: 'key.manage',
      body: z.strictObject({
        name: labelSchema,
        user: z.string().nullish(),
        scopes: z.array(z.enum(SCOPES)).optional(),
        app: labelSchema.optional(),
        expires_at: time.optional(),
      }),
      status: 201,
      handle: ({ principal, body }) => keys.create(principal, body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/keys/:id',
      needs: 'account.manage',
      endsAccess: true,
      handle({ principal, params }) {
        keys.revoke(principal, params.id);
        return { id: params.id };
      },
    }),
  ];
}
