import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { SKIPPED_FOLDERS } from '../files/search/query.ts';
import type { Row } from '../files/search/results.ts';
import { search } from '../files/search/search.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

const DEFAULT_LIMIT = 100;
const IGNORED = `what .gitignore names, and the folders ${SKIPPED_FOLDERS.join(', ')}`;

export const grepFiles = defineTool({
  name: 'grep_files',
  description:
    'Find the lines that match a regular expression, in one text file or in all below a folder, memory ' +
    'included. Links and binary files, such as PDF and Office files, are passed over.',
  needs: 'namespace.read',
  usesPaths: true,
  input: z.strictObject({
    pattern: z
      .string()
      .min(1, 'must not be empty')
      .max(LIMITS.patternLength)
      .regex(/^[^\0\r\n]*$/, 'must be one line with no NUL, since lines are matched one at a time')
      .describe('As for ripgrep: no look-around and no back-references.'),
    path: z.string().optional().describe(`${pathArgument.description} Default: the working folder.`),
    glob: z
      .string()
      .min(1)
      .max(256)
      .regex(/^[^\0!][^\0]*$/, 'must name the files to search, with no leading ! and no NUL')
      .optional()
      .describe('Only these files, such as *.md or src/**/*.{ts,js}.'),
    ignore_case: z.boolean().optional(),
    literal: z.boolean().optional().describe('The pattern is plain text.'),
    context: z.int().min(0).max(20).optional().describe('Lines to show before and after each match.'),
    limit: z
      .int()
      .min(1)
      .max(LIMITS.searchMatches)
      .optional()
      .describe(`Matches. Default: ${DEFAULT_LIMIT}.`),
    include_ignored: z.boolean().optional().describe(`Also search ${IGNORED}.`),
  }),

  async run(input, { files, computer }) {
    const { rows, truncated, notices } = await search(files, computer, input.path ?? '~', {
      pattern: input.pattern,
      glob: input.glob,
      ignoreCase: input.ignore_case ?? false,
      literal: input.literal ?? false,
      context: input.context ?? 0,
      limit: input.limit ?? DEFAULT_LIMIT,
      includeIgnored: input.include_ignored ?? false,
    });
    const nothing = `No text file has a match.${input.include_ignored ? '' : ` Set include_ignored to also search ${IGNORED}.`}`;
    const lines = rows.length > 0 ? rows.map(line) : [nothing];
    const only = (match: boolean) => rows.flatMap(({ isMatch, ...row }) => (isMatch === match ? [row] : []));
    return {
      text: [...lines, ...notices.map((notice) => `[${notice}]`)].join('\n'),
      data: { matches: only(true), context: only(false), truncated, notices },
    };
  },
});

function line({ path, line, text, isMatch }: Row): string {
  // An odd name is quoted, so that it cannot pass for a second match.
  const name = /[\p{C}":]|^\s|\s$/u.test(path) ? JSON.stringify(path) : path;
  return [name, line, text].join(isMatch ? ':' : '-');
}
