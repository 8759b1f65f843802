import { z } from 'zod';
import { normalise } from '../../namespace/paths.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { User } from '../../policy/principal.ts';
import type { Blocks } from '../../sharing/blocks.ts';
import { descriptionSchema, projectNameSchema } from '../../sharing/names.ts';
import type { People } from '../../sharing/parts.ts';
import type { Projects } from '../../sharing/projects.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { like } from '../like-tool.ts';
import { type Route, route } from '../route.ts';
import { accessBody } from './folders.ts';

export function projectRoutes(projects: Projects, blocks: Blocks, people: People, tools: Pipeline): Route[] {
  /** The caller, once their group has let them do the work of the `project` tool. */
  function permitted(request: Parameters<typeof like>[1]): User {
    tools.permit(request.principal, like('project', request));
    return userOf(request.principal);
  }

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
      handle: (request) => projects.create(permitted(request), request.body.name, request.body.description),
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
      handle: (request) => projects.update(permitted(request), request.params, request.body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/projects/:owner/:slug',
      needs: 'namespace.write',
      async handle(request) {
        const user = userOf(request.principal);
        const { owner, path } = projects.get(user, request.params);
        // Anybody else is refused below, with nobody asked in vain.
        if (owner === user.username)
          tools.permit(request.principal, like('project', request), normalise(path));
        return projects.delete(user, request.params);
      },
    }),
    route({
      method: 'PUT',
      path: '/v1/projects/:owner/:slug/members/:username',
      needs: 'namespace.write',
      body: accessBody,
      handle: (request) =>
        projects.setMember(permitted(request), request.params, request.params.username, request.body.access),
    }),
    route({
      method: 'DELETE',
      path: '/v1/projects/:owner/:slug/members/:username',
      needs: 'namespace.read',
      handle(request) {
        const { principal, params } = request;
        const leaves = params.username.toLowerCase() === principal.user?.username;
        return projects.setMember(
          leaves ? userOf(principal) : permitted(request),
          params,
          params.username,
          null,
        );
      },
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
