import { z } from 'zod';
import { validate } from '../../core/validate.ts';
import type { Prompts } from '../../prompt/prompts.ts';
import { noSuchSkill } from '../../skills/catalog.ts';
import type { Installer } from '../../skills/installer.ts';
import { overviewOf } from '../../skills/overview.ts';
import { writableScope } from '../../skills/skill.ts';
import type { Skills } from '../../skills/skills.ts';
import type { ToolName } from '../../tools/list.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { like, namespaceRoute } from '../like-tool.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';
import { receive } from '../upload.ts';

const scopeSchema = z.object({ scope: writableScope });
const listedSchema = z.object({ scope: z.enum([...writableScope.options, 'builtin']) });

/** Beside the tools, these serve an admin's key that belongs to no user. The installer checks the scope. */
export function skillRoutes(skills: Skills, tools: Pipeline, prompts: Prompts): Route[] {
  function installer(tool: ToolName, scope: string, request: Parameters<typeof like>[1]): Installer {
    const allowed = skills.installer(request.principal, validate(scopeSchema, { scope }).scope);
    tools.permit(request.principal, like(tool, request));
    return allowed;
  }

  return [
    route({
      method: 'GET',
      path: '/v1/skills',
      needs: 'identified',
      handle: async ({ principal, incoming }) => ({
        skills: (await prompts.skillsFor(principal, originOf(incoming).surface)).list(),
      }),
    }),
    route({
      method: 'GET',
      path: '/v1/skills/previous',
      needs: 'identified',
      handle: ({ principal }) => ({ previous: skills.previous(principal) }),
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/skills/:scope/:id/overview',
      needs: 'namespace.read',
      like: 'read_file',
      async handle({ principal, params }, { files }) {
        const { scope } = validate(listedSchema, params);
        const skill = (await skills.catalog(principal.user)).find(scope, params.id);
        if (!skill) throw noSuchSkill(params.id, [], ` in the scope ${scope}`);
        return overviewOf(skill, files);
      },
    }),
    route({
      method: 'POST',
      path: '/v1/skills',
      needs: 'identified',
      status: 201,
      query: z.strictObject({
        scope: writableScope.default('mine'),
        name: z.string().max(255).default(''),
        folder: z.string().max(1024).optional(),
      }),
      handle(request) {
        const { query, incoming, signal } = request;
        return installer('skill_register', query.scope, request).upload({
          ...query,
          bytes: receive(incoming, signal),
          signal,
        });
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/skills/:scope/:id',
      needs: 'identified',
      async handle(request) {
        await installer('skill_delete', request.params.scope, request).delete(request.params.id);
        return request.params;
      },
    }),
    route({
      method: 'POST',
      path: '/v1/skills/:scope/:id/restore',
      needs: 'identified',
      handle: (request) =>
        installer('skill_register', request.params.scope, request).restore(request.params.id),
    }),
  ];
}
