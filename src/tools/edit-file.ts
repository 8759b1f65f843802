import { z } from 'zod';
import { edit } from '../files/text/change.ts';
import { quoted, shown } from '../namespace/paths.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

export const editFile = defineTool({
  name: 'edit_file',
  description:
    'Replace one exact piece of a text file, and get a diff. The file keeps its encoding and line endings, so ' +
    'write line breaks as \\n.',
  needs: 'namespace.write',
  usesPaths: true,
  carriesContent: true,
  input: z
    .strictObject({
      path: pathArgument,
      old: z
        .string()
        .min(1, 'must not be empty; to add text, use append_file or write_file')
        .describe(
          'The text as it is now, with its indentation and no line numbers. It must occur just once.',
        ),
      new: z.string().describe('What to put in its place. Empty to delete it.'),
      replace_all: z.boolean().optional().describe('Replace it wherever it occurs.'),
    })
    .refine((input) => input.old !== input.new, {
      path: ['new'],
      message: 'is the same as old, so there is nothing to change',
    }),

  async run({ path, replace_all: all = false, ...texts }, { files }) {
    const { path: edited, size, count, diff, diffTruncated } = await edit(files, path, [{ ...texts, all }]);
    const summary = `Made ${count} ${count === 1 ? 'replacement' : 'replacements'} in ${quoted(edited)}.`;
    const cut = diffTruncated ? '[The diff is cut short. read_file shows the rest.]' : '';
    return {
      text: [summary, diff.replace(/\n$/, ''), cut].filter(Boolean).join('\n'),
      data: { path: shown(edited), size, replacements: count, diff, diff_truncated: diffTruncated },
    };
  },
});
