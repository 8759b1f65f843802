import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { type ListedFile, listFiles } from '../files/listing.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

const DEFAULT_LIMIT = 500;

export const listFilesTool = defineTool({
  name: 'list_files',
  description: 'List a folder, or find files by name with glob. Links are shown and not followed.',
  needs: 'namespace.read',
  usesPaths: true,
  input: z.strictObject({
    path: z.string().optional().describe(`${pathArgument.description} Default: the working folder.`),
    depth: z
      .int()
      .min(1)
      .max(LIMITS.folderDepth)
      .optional()
      .describe('How many levels. Default: 1, or all with a glob.'),
    glob: z
      .string()
      .min(1)
      .max(256)
      .optional()
      .describe('Such as *.md, src/**/*.ts or *.{jpg,png}. Case is ignored.'),
    limit: z
      .int()
      .min(1)
      .max(LIMITS.listingEntries)
      .optional()
      .describe(`Entries a page. Default: ${DEFAULT_LIMIT}.`),
    cursor: z.string().max(LIMITS.pathBytes).optional().describe('From the page before.'),
  }),

  async run(
    { path = '~', glob, depth = glob ? LIMITS.folderDepth : 1, limit = DEFAULT_LIMIT, cursor },
    { files },
  ) {
    const data = await listFiles(files, path, { depth, glob, limit, cursor });
    const lines = [...data.entries.map(line), ...(data.notices ?? []).map((notice) => `[${notice}]`)];
    if (data.truncated)
      lines.push(`[There is more. Call again with cursor: ${JSON.stringify(data.next_cursor)}]`);
    return { text: lines.join('\n') || (glob ? 'Nothing matches.' : 'The folder is empty.'), data };
  },
});

function line({ path, type, size, target, writable }: ListedFile): string {
  // An odd name is quoted, so that it cannot pass for a second entry.
  const name = /[\p{C}"]|^\s|\s$/u.test(path) ? JSON.stringify(path) : path;
  if (type === 'directory') return `${name}/${writable ? '' : '  (read-only)'}`;
  if (type === 'symlink') return `${name} -> ${JSON.stringify(target)}`;
  return `${name}  (${type === 'file' ? `${size} bytes` : 'special file'})`;
}
