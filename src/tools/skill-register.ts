import { z } from 'zod';
import { respelled } from '../namespace/paths.ts';
import { writableScope } from '../skills/skill.ts';
import { defineTool } from './tool.ts';

export const skillRegister = defineTool({
  name: 'skill_register',
  description:
    'Install a copy of a skill, from a folder with a SKILL.md or from a ZIP. It replaces a skill of the same name ' +
    'in that scope. The skills/ folder is read-only, so to change a skill, edit a copy in the home and register that.',
  needs: 'namespace.write',
  usesPaths: true,
  input: z.strictObject({
    scope: writableScope.describe('mine: for this user. global: for everybody, which only an admin can do.'),
    path: z.string().min(1).describe("The skill's folder, or a ZIP file."),
    folder: z.string().optional().describe('For a ZIP with several skills: the folder of the one to take.'),
  }),

  async run({ scope, path, folder }, { skills, principal, files }) {
    const skill = await skills.installer(principal, scope).register(files, path, folder);
    const shadow = skill.shadowed_by ? ` For you it is shadowed by ${skill.shadowed_by}.` : '';
    return {
      text:
        `${skill.replaced ? 'Replaced' : 'Installed'} ${skill.id} at ${respelled(skill.file)}.${shadow} ` +
        'skill_deps tells whether it needs packages.',
      data: skill,
    };
  },
});
