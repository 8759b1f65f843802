import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { writableScope } from '../skills/skill.ts';
import { defineTool } from './tool.ts';

export const skillDelete = defineTool({
  name: 'skill_delete',
  description: "Remove an installed skill. Builtin skills stay, and a project's are ordinary files.",
  needs: 'namespace.write',
  input: z.strictObject({
    scope: writableScope.describe(
      'mine, or global for one in skills/shared, which only an admin can remove.',
    ),
    id: z.string().min(1).describe('The name of its folder.'),
  }),

  async run({ scope, id }, { skills, principal }) {
    await skills.installer(principal, scope).delete(id);
    const undo = `For ${LIMITS.trashDays} days, \`berth skill restore\` brings it back.`;
    return { text: `Deleted ${JSON.stringify(id)}. ${undo}`, data: { scope, id } };
  },
});
