import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { browse } from '../../files/browse.ts';
import { findByName } from '../../files/find.ts';
import { move } from '../../files/move.ts';
import { shown } from '../../namespace/paths.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { namespaceRoute } from '../like-tool.ts';
import type { Route } from '../route.ts';

export interface Deleted {
  path: string;
  trash_id: string | null;
  /** In memory: the change to undo. */
  change_id: string | null;
}

const path = z.string().min(1, 'must not be empty');
const flag = z.stringbool().default(false);

/** What a person does by hand. The tools' rules hold, but not the hourly cap, which is there to stop an agent. */
export function fileManagerRoutes(tools: Pipeline, policy: Policy): Route[] {
  return [
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/files/list',
      needs: 'namespace.read',
      query: z.strictObject({
        path: path.default('~'),
        known: z.string().max(255).optional().describe('The version of an earlier reply.'),
        only_folders: flag,
      }),
      like: 'list_files',
      handle: ({ principal, query }, { files }) =>
        browse(files, query.path, {
          known: query.known,
          onlyFolders: query.only_folders,
          sealed: policy.groupOf(userOf(principal)).profile === 'sealed',
        }),
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/files/find',
      needs: 'namespace.read',
      query: z.strictObject({
        path: path.default('~'),
        name: z.string().trim().min(1, 'must not be empty').max(LIMITS.nameBytes),
        hidden: flag,
      }),
      like: 'list_files',
      handle: ({ query }, { files }) => findByName(files, query),
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/files/move',
      needs: 'namespace.write',
      body: z.strictObject({
        from: path,
        to: path.describe('The whole new path, where nothing may be yet.'),
      }),
      like: 'move_file',
      handle: async ({ body }, { files }) => {
        const { from, to } = await move(files, body.from, body.to, { exactly: true });
        return { from: shown(from), to: shown(to) };
      },
    }),
    namespaceRoute(tools, {
      method: 'DELETE',
      path: '/v1/files/content',
      needs: 'namespace.write',
      query: z.strictObject({ path, recursive: flag }),
      like: 'delete_file',
      handle: async ({ query }, { deletions, memory }): Promise<Deleted> => {
        const { deleted, trashId } = await deletions.delete(query.path, query.recursive);
        const [last] = deleted.area.kind === 'memory' ? memory.history(deleted.path, 1).changes : [];
        const change_id = last?.action === 'delete' ? last.id : null;
        return { path: shown(deleted.path), trash_id: trashId, change_id };
      },
    }),
  ];
}
