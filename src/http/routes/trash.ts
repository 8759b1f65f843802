import { z } from 'zod';
import type { Pipeline } from '../../tools/pipeline.ts';
import { namespaceRoute } from '../like-tool.ts';
import type { Route } from '../route.ts';

const path = z.string().default('~');

export function trashRoutes(tools: Pipeline): Route[] {
  return [
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/trash',
      needs: 'namespace.read',
      query: z.strictObject({ path, before: z.string().optional() }),
      like: 'list_files',
      handle: ({ query }, { deletions }) => deletions.list(query.path, query.before),
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/trash/restore',
      needs: 'namespace.write',
      body: z.strictObject({ path, id: z.string(), to: z.string().optional() }),
      like: 'write_file',
      handle: async ({ body }, { deletions }) => ({
        path: await deletions.restore(body.path, body.id, body.to),
      }),
    }),
    namespaceRoute(tools, {
      method: 'DELETE',
      path: '/v1/trash',
      needs: 'namespace.write',
      // Strict, so that a mistyped `id` cannot empty the whole trash.
      query: z.strictObject({ path, id: z.string().optional() }),
      like: 'delete_file',
      handle: async ({ query }, { deletions }) => ({
        erased: await deletions.empty(query.path, query.id),
      }),
    }),
  ];
}
