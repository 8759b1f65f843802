import { z } from 'zod';
import { validate } from '../../core/validate.ts';
import { writableScope } from '../../skills/skill.ts';
import type { Skills } from '../../skills/skills.ts';
import { type Route, route } from '../route.ts';
import { receive } from '../upload.ts';

const paramsSchema = z.object({ scope: writableScope });

/** Beside the tools, these serve an admin's key that belongs to no user. The installer checks the scope. */
export function skillRoutes(skills: Skills): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/skills',
      needs: 'identified',
      handle: async ({ principal }) => ({ skills: (await skills.catalog(principal.user)).list() }),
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
      handle: ({ principal, query: { scope, ...zip }, incoming, signal }) =>
        skills.installer(principal, scope).upload({ ...zip, bytes: receive(incoming, signal), signal }),
    }),
    route({
      method: 'DELETE',
      path: '/v1/skills/:scope/:id',
      needs: 'identified',
      async handle({ principal, params }) {
        await skills.installer(principal, validate(paramsSchema, params).scope).delete(params.id);
        return params;
      },
    }),
    route({
      method: 'POST',
      path: '/v1/skills/:scope/:id/restore',
      needs: 'identified',
      handle: ({ principal, params }) =>
        skills.installer(principal, validate(paramsSchema, params).scope).restore(params.id),
    }),
  ];
}
