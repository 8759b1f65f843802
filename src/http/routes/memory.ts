import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import { userOf } from '../../policy/capabilities.ts';
import { type Route, route } from '../route.ts';

export function memoryRoutes(namespaces: Namespaces): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/memory/history',
      needs: 'namespace.read',
      query: z.strictObject({
        path: z.string().default('user-memory'),
        limit: z.coerce.number().int().min(1).max(LIMITS.listingEntries).default(50),
        before: z.string().optional(),
      }),
      handle: ({ principal, query, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ memory }) =>
          memory.history(query.path, query.limit, query.before),
        ),
    }),
    route({
      method: 'GET',
      path: '/v1/memory/history/:id',
      needs: 'namespace.read',
      handle: ({ principal, params, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ memory }) => memory.change(params.id)),
    }),
    route({
      method: 'POST',
      path: '/v1/memory/undo',
      needs: 'namespace.write',
      body: z.strictObject({ id: z.string(), force: z.boolean().default(false) }),
      handle: ({ principal, body, signal }) =>
        namespaces.use(userOf(principal).id, signal, ({ memory }) => memory.undo(body.id, body.force)),
    }),
  ];
}
