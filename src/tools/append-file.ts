import { z } from 'zod';
import { append } from '../files/text/change.ts';
import { quoted, shown } from '../namespace/paths.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

export const appendFile = defineTool({
  name: 'append_file',
  description:
    "Add text to the end of a file, in the file's own encoding and line endings. A missing file is made. " +
    'No line break is added for you.',
  needs: 'namespace.write',
  usesPaths: true,
  carriesContent: true,
  effect: 'adds',
  input: z.strictObject({ path: pathArgument, content: z.string() }),

  async run({ path, content }, { files }) {
    const { path: written, size, created, continuesLine } = await append(files, path, content);
    const joined = continuesLine ? ' Its last line had no line break, so the text continues that line.' : '';
    return {
      text: `${created ? 'Created' : 'Added to'} ${quoted(written)} (now ${size} bytes).${joined}`,
      data: { path: shown(written), size, created },
    };
  },
});
