import { z } from 'zod';
import { userOf } from '../../policy/capabilities.ts';
import type { Past } from '../../snapshots/members/past.ts';
import type { Restored, Restores } from '../../snapshots/members/restores.ts';
import type { Undoing, Undone } from '../../snapshots/members/undoing.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { EventStream } from '../events.ts';
import { namespaceRoute } from '../like-tool.ts';
import { type Progressing, withProgress } from '../progress.ts';
import type { Route } from '../route.ts';

const path = z.string().min(1, 'must not be empty');
const anywhere = path.default('~').describe('Anywhere in the home, shared folder or project that is meant.');

/** A member's side. Those of the whole box are in backups.ts. */
export function snapshotRoutes(tools: Pipeline, past: Past, restores: Restores, undoing: Undoing): Route[] {
  return [
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/snapshots',
      needs: 'namespace.read',
      query: z.strictObject({ path: anywhere }),
      like: 'list_files',
      handle: ({ principal, query }, { files }) => past.list(files, userOf(principal), query.path),
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/snapshots',
      needs: 'namespace.write',
      status: 201,
      body: z.strictObject({ path: anywhere }),
      like: 'write_file',
      handle: ({ principal, body }, { files }) => past.take(files, userOf(principal), body.path),
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/snapshots/:id/files',
      needs: 'namespace.read',
      query: z.strictObject({ path: path.default('~') }),
      like: 'list_files',
      handle: ({ principal, params, query }, { files }) =>
        past.browse(files, userOf(principal), params.id, query.path),
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/restores',
      needs: 'namespace.write',
      body: z.strictObject({
        snapshot: z.string().default('latest'),
        path,
        to: path.optional().describe('The whole new path. By default, where it was.'),
        only_missing: z.boolean().optional().describe('Leave alone what is there, even if it differs.'),
      }),
      like: 'write_file',
      handle: ({ principal, body, outgoing, signal }, namespace) =>
        withProgress(new EventStream<Progressing<Restored>>(outgoing, signal), (report) =>
          restores.restore(namespace, userOf(principal), body, report),
        ),
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/restores',
      needs: 'namespace.read',
      query: z.strictObject({ path: anywhere }),
      like: 'list_files',
      handle: async ({ query }, { files }) => ({ restores: await undoing.list(files, query.path) }),
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/restores/:id/undo',
      needs: 'namespace.write',
      body: z.strictObject({ path: anywhere }),
      like: 'delete_file',
      handle: ({ params, body, outgoing, signal }, namespace) =>
        withProgress(new EventStream<Progressing<Undone>>(outgoing, signal), (report) =>
          undoing.undo(namespace, body.path, params.id, report),
        ),
    }),
  ];
}
