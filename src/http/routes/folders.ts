import { z } from 'zod';
import type { Folders } from '../../sharing/folders.ts';
import { folderNameSchema } from '../../sharing/names.ts';
import { ACCESS } from '../../sharing/spaces.ts';
import { type Route, route } from '../route.ts';

export const accessBody = z.strictObject({ access: z.enum(ACCESS) });

export function folderRoutes(folders: Folders): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/folders',
      needs: 'identified',
      handle: ({ principal }) => ({ folders: folders.list(principal) }),
    }),
    route({
      method: 'POST',
      path: '/v1/folders',
      needs: 'admin',
      body: z.strictObject({ name: folderNameSchema }),
      status: 201,
      handle: ({ principal, body }) => folders.describe(folders.create(body.name), principal),
    }),
    route({
      method: 'POST',
      path: '/v1/folders/link',
      needs: 'host.link',
      body: z.strictObject({
        name: folderNameSchema,
        host_path: z.string(),
        writable: z.boolean().default(false),
      }),
      status: 201,
      handle: async ({ principal, body }) =>
        folders.describe(await folders.link(principal, body.name, body.host_path, body.writable), principal),
    }),
    route({
      method: 'DELETE',
      path: '/v1/folders/:name',
      needs: 'admin',
      handle: ({ principal, params }) => folders.delete(principal, folders.get(params.name)),
    }),
    route({
      method: 'PUT',
      path: '/v1/folders/:name/members/:username',
      needs: 'admin',
      body: accessBody,
      handle: ({ principal, params, body }) =>
        folders.setMember(principal, folders.get(params.name), params.username, body.access),
    }),
    route({
      method: 'DELETE',
      path: '/v1/folders/:name/members/:username',
      needs: 'admin',
      handle: ({ principal, params }) =>
        folders.setMember(principal, folders.get(params.name), params.username, null),
    }),
    route({
      method: 'GET',
      path: '/v1/memory/members',
      needs: 'admin',
      handle: () => ({ members: folders.members(folders.sharedMemory()) }),
    }),
    route({
      method: 'PUT',
      path: '/v1/memory/members/:username',
      needs: 'admin',
      body: accessBody,
      handle: ({ principal, params, body }) =>
        folders.setMember(principal, folders.sharedMemory(), params.username, body.access),
    }),
    route({
      method: 'DELETE',
      path: '/v1/memory/members/:username',
      needs: 'admin',
      handle: ({ principal, params }) =>
        folders.setMember(principal, folders.sharedMemory(), params.username, null),
    }),
  ];
}
