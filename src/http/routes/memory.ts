import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { namespaceRoute } from '../like-tool.ts';
import type { Route } from '../route.ts';

export function memoryRoutes(tools: Pipeline): Route[] {
  return [
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/memory/history',
      needs: 'namespace.read',
      query: z.strictObject({
        path: z.string().default('user-memory'),
        limit: z.coerce.number().int().min(1).max(LIMITS.listingEntries).default(50),
        before: z.string().optional(),
      }),
      like: 'read_file',
      handle: async ({ query }, { memory }) => memory.history(query.path, query.limit, query.before),
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/memory/history/:id',
      needs: 'namespace.read',
      like: 'read_file',
      handle: async ({ params }, { memory }) => memory.change(params.id),
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/memory/undo',
      needs: 'namespace.write',
      body: z.strictObject({ id: z.string(), force: z.boolean().default(false) }),
      like: 'write_file',
      handle: ({ body }, { memory }) => memory.undo(body.id, body.force),
    }),
  ];
}
