import { z } from 'zod';
import { move } from '../files/move.ts';
import { quoted, shown } from '../namespace/paths.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

export const moveFile = defineTool({
  name: 'move_file',
  description: 'Move or rename a file or a folder. It never replaces anything.',
  needs: 'namespace.write',
  usesPaths: true,
  paths: { from: null, to: null },
  input: z.strictObject({
    from: pathArgument,
    to: pathArgument.describe('The new path, or an existing folder to move it into.'),
  }),

  async run(input, { files }) {
    const { from, to } = await move(files, input.from, input.to);
    return { text: `Moved ${quoted(from)} to ${quoted(to)}.`, data: { from: shown(from), to: shown(to) } };
  },
});
