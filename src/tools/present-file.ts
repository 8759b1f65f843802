import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { existing } from '../files/files.ts';
import { type Attachment, attachmentOf } from '../files/uploads.ts';
import { quoted } from '../namespace/paths.ts';
import { Rules } from '../policy/rules.ts';
import { pathArgument } from './arguments.ts';
import { defineTool, type ToolResult } from './tool.ts';

export const presentFile = defineTool({
  name: 'present_file',
  description:
    'Hand a finished file to the user, who sees it in the chat and can download it. It is not copied, so keep ' +
    'it where it lasts, and not in /tmp. For a folder, make a ZIP archive first.',
  needs: 'namespace.read',
  usesPaths: true,
  chatOnly: true,
  input: z.strictObject({ path: pathArgument }),

  async run({ path }, { files, group, origin }): Promise<ToolResult<Attachment>> {
    const file = await files.locate(path);
    // A rule that names only read_file means this too.
    const rules = Rules.of(group, 'read_file', origin.surface);
    if (rules.judge({ path: file.path, access: 'read' }).effect === 'deny') {
      const message = `The security group ${group.name} does not allow reading ${quoted(file.path)}.`;
      throw new BerthError('forbidden', `${message} An admin can change the rule.`);
    }
    // Opened, so that a file which cannot be read fails here and not in the user's hands.
    const data = await files.read(file, async ({ stat }) => attachmentOf({ ...existing(file), stat }));
    return { text: `The user has been given ${quoted(file.path)} (${data.size} bytes).`, data };
  },
});
