import { z } from 'zod';
import type { Namespaces } from '../../files/namespaces.ts';
import { userOf } from '../../policy/capabilities.ts';
import { type Route, route } from '../route.ts';

const path = z.string().default('~');

export function trashRoutes(namespaces: Namespaces): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/trash',
      needs: 'namespace.read',
      query: z.strictObject({ path, before: z.string().optional() }),
      handle: ({ principal, query, signal }) =>
        namespaces.use(userOf(principal).id, signal, ({ deletions }) =>
          deletions.list(query.path, query.before),
        ),
    }),
    route({
      method: 'POST',
      path: '/v1/trash/restore',
      needs: 'namespace.write',
      body: z.strictObject({ path, id: z.string(), to: z.string().optional() }),
      handle: ({ principal, body, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ deletions }) => ({
          path: await deletions.restore(body.path, body.id, body.to),
        })),
    }),
    route({
      method: 'DELETE',
      path: '/v1/trash',
      needs: 'namespace.write',
      // Strict, so that a mistyped `id` cannot empty the whole trash.
      query: z.strictObject({ path, id: z.string().optional() }),
      handle: ({ principal, query, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ deletions }) => ({
          erased: await deletions.empty(query.path, query.id),
        })),
    }),
  ];
}
