import { z } from 'zod';
import type { Keys } from '../../accounts/keys.ts';
import { labelSchema } from '../../core/names.ts';
import { SCOPES } from '../../core/roles.ts';
import { type Route, route } from '../route.ts';

export function keyRoutes(keys: Keys): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/keys',
      needs: 'key.manage',
      handle: ({ principal }) => ({ keys: keys.list(principal) }),
    }),
    route({
      method: 'POST',
      path: '/v1/keys',
      needs: 'key.manage',
      body: z.strictObject({
        name: labelSchema,
        user: z.string().optional(),
        scopes: z.array(z.enum(SCOPES)).optional(),
        app: labelSchema.optional(),
      }),
      status: 201,
      handle: ({ principal, body }) => keys.create(principal, body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/keys/:id',
      needs: 'key.manage',
      endsAccess: true,
      handle({ principal, params }) {
        keys.revoke(principal, params.id);
        return { id: params.id };
      },
    }),
  ];
}
