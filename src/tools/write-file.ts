import { z } from 'zod';
import { quoted, shown } from '../namespace/paths.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description:
    'Write a whole file as UTF-8, making its folders. An existing file is replaced, so to change part of one use edit_file.',
  needs: 'namespace.write',
  usesPaths: true,
  carriesContent: true,
  input: z.strictObject({ path: pathArgument, content: z.string() }),

  async run({ path, content }, { files }) {
    const { path: written, stat, created } = await files.write(path, [Buffer.from(content)]);
    return {
      text: `${created ? 'Created' : 'Replaced'} ${quoted(written)} (${stat.size} bytes).`,
      data: { path: shown(written), size: stat.size, created },
    };
  },
});
