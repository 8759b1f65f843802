import { z } from 'zod';
import { userOf } from '../../policy/capabilities.ts';
import type { Prompts } from '../../prompt/prompts.ts';
import type { Roster } from '../../prompt/roster.ts';
import { type Route, route } from '../route.ts';

const query = z.strictObject({ project: z.string().min(1).max(512).optional() });

/** What a chat's client can offer before a message is sent, and the agents that an admin can give a group. */
export function chatChoiceRoutes(roster: Roster, prompts: Prompts): Route[] {
  return [
    route({ method: 'GET', path: '/v1/agents', needs: 'admin', handle: () => ({ agents: roster.all() }) }),
    route({
      method: 'GET',
      path: '/v1/chat/agents',
      needs: 'namespace.read',
      query,
      handle({ principal, query: { project } }) {
        const user = userOf(principal);
        const first = roster.defaultFor(user, project !== undefined);
        return {
          agents: roster.ofKind(user, 'chat').sort((a, b) => Number(b.id === first) - Number(a.id === first)),
        };
      },
    }),
    route({
      method: 'GET',
      path: '/v1/chat/skills',
      needs: 'namespace.read',
      query,
      async handle({ principal, query: { project } }) {
        const skills = await prompts.chatSkills(userOf(principal), project);
        return { skills: skills.filter(({ valid, shadowed_by }) => valid && !shadowed_by) };
      },
    }),
  ];
}
