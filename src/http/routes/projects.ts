import { z } from 'zod';
import { userOf } from '../../policy/capabilities.ts';
import type { Blocks } from '../../sharing/blocks.ts';
import { descriptionSchema, projectNameSchema } from '../../sharing/names.ts';
import type { People } from '../../sharing/parts.ts';
import type { Projects } from '../../sharing/projects.ts';
import { type Route, route } from '../route.ts';
import { accessBody } from './folders.ts';

export function projectRoutes(projects: Projects, blocks: Blocks, people: People): Route[] {
  // Leaving and blocking only give access up, so a viewer may do both.
  const blocking = (method: 'PUT' | 'DELETE'): Route =>
    route({
      method,
      path: '/v1/blocks/:username',
      needs: 'namespace.read',
      handle({ principal, params }) {
        const { id } = userOf(principal);
        blocks.set(id, people.get(params.username).id, method === 'PUT');
        return { blocked: blocks.list(id) };
      },
    });

  return [
    route({
      method: 'GET',
      path: '/v1/projects',
      needs: 'namespace.read',
      handle: ({ principal }) => ({ projects: projects.list(userOf(principal)) }),
    }),
    route({
      method: 'POST',
      path: '/v1/projects',
      needs: 'namespace.write',
      body: z.strictObject({ name: projectNameSchema, description: descriptionSchema.optional() }),
      status: 201,
      handle: ({ principal, body }) => projects.create(userOf(principal), body.name, body.description),
    }),
    route({
      method: 'GET',
      path: '/v1/projects/:owner/:slug',
      needs: 'namespace.read',
      handle: ({ principal, params }) => projects.get(userOf(principal), params),
    }),
    route({
      method: 'PATCH',
      path: '/v1/projects/:owner/:slug',
      needs: 'namespace.write',
      body: z
        .strictObject({ name: projectNameSchema, description: descriptionSchema, owner: z.string() })
        .partial(),
      handle: ({ principal, params, body }) => projects.update(userOf(principal), params, body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/projects/:owner/:slug',
      needs: 'namespace.write',
      handle: ({ principal, params }) => projects.delete(userOf(principal), params),
    }),
    route({
      method: 'PUT',
      path: '/v1/projects/:owner/:slug/members/:username',
      needs: 'namespace.write',
      body: accessBody,
      handle: ({ principal, params, body }) =>
        projects.setMember(userOf(principal), params, params.username, body.access),
    }),
    route({
      method: 'DELETE',
      path: '/v1/projects/:owner/:slug/members/:username',
      needs: 'namespace.read',
      handle: ({ principal, params }) => projects.setMember(userOf(principal), params, params.username, null),
    }),
    route({
      method: 'GET',
      path: '/v1/blocks',
      needs: 'namespace.read',
      handle: ({ principal }) => ({ blocked: blocks.list(userOf(principal).id) }),
    }),
    blocking('PUT'),
    blocking('DELETE'),
  ];
}
