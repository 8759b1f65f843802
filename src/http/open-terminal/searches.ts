import { posix } from 'node:path';
import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { globMatcher } from '../../files/glob.ts';
import { listFiles } from '../../files/listing.ts';
import { isWithin, normalise } from '../../namespace/paths.ts';
import { route } from '../route.ts';
import { count, flag, globs, optional } from './arguments.ts';
import { BASE } from './base.ts';
import type { Chat, ChatOf } from './chat.ts';
import { factsOf } from './listing.ts';
import type { Operation } from './operation.ts';

const DEFAULT_RESULTS = 50;

const place = {
  path: optional(z.string(), 'Where to search. Default: the working directory.'),
  max_results: optional(count(1, 500), `Default: ${DEFAULT_RESULTS}.`),
};
const grepQuery = z.object({
  query: z.string().describe('What to look for within a line.'),
  regex: optional(flag, 'False for plain text. Default: true, with no look-around or back-references.'),
  case_insensitive: optional(flag, 'Ignore case.'),
  include: optional(globs, 'Only the files that match one of these, such as *.py.'),
  match_per_line: optional(flag, 'False for the names of the files alone.'),
  ...place,
});
const globQuery = z.object({
  pattern: z.string().min(1).max(256).describe('Such as *.md or src/**/*.ts. Case is ignored.'),
  exclude: optional(globs, 'Leave out what matches one of these.'),
  type: optional(z.enum(['file', 'directory', 'any']), 'Default: any'),
  ...place,
});

export function searchOperations(chatOf: ChatOf): Operation[] {
  return [
    {
      id: 'grep_search',
      description: 'Find the lines that match, in one text file or in all below a folder, memory included.',
      like: 'grep_files',
      route: route({
        method: 'GET',
        path: `${BASE}/files/grep`,
        needs: 'namespace.read',
        query: grepQuery,
        handle: (request) => grep(chatOf(request), request.query),
      }),
    },
    {
      id: 'glob_search',
      description: 'Find files and folders by name, at any depth.',
      like: 'list_files',
      route: route({
        method: 'GET',
        path: `${BASE}/files/glob`,
        needs: 'namespace.read',
        query: globQuery,
        handle: (request) => glob(chatOf(request), request.query),
      }),
    },
    ...(
      [
        ['memory_search', 'Find notes in user-memory/ and shared-memory/ by their words, best first.'],
        [
          'skill_search',
          'Find skills by the words of their descriptions. Read the SKILL.md of one before you use it.',
        ],
      ] as const
    ).map(([tool, description]) => ({
      id: tool,
      description,
      like: tool,
      route: route({
        method: 'GET',
        path: `${BASE}/${tool.replace('_', '/')}`,
        needs: 'namespace.read',
        query: z.object({
          query: z.string().describe('A few plain words.'),
          limit: optional(count(1, LIMITS.searchHits), 'How many to give.'),
        }),
        handle: async (request) => (await chatOf(request).call(tool, request.query)).data,
      }),
    })),
  ];
}

async function grep(chat: Chat, given: z.output<typeof grepQuery>): Promise<object> {
  const { query, regex = true, include = [], match_per_line = true, max_results = DEFAULT_RESULTS } = given;
  const path = chat.resolve(given.path ?? '.');
  const { data } = await chat.call('grep_files', {
    pattern: query,
    path,
    literal: !regex,
    ignore_case: given.case_insensitive,
    glob: include.length > 1 ? `{${include.join(',')}}` : include[0],
    limit: match_per_line ? max_results : LIMITS.searchMatches,
  });
  const rows = data.matches.map(({ path, line, text }) => ({ file: normalise(path), line, content: text }));
  const matches = match_per_line
    ? rows
    : [...new Set(rows.map(({ file }) => file))].map((file) => ({ file }));
  return {
    query,
    path,
    matches: matches.slice(0, max_results),
    truncated: data.truncated || matches.length > max_results,
  };
}

async function glob(chat: Chat, given: z.output<typeof globQuery>): Promise<object> {
  const { pattern, exclude = [], type = 'any', max_results = DEFAULT_RESULTS } = given;
  const path = chat.resolve(given.path ?? '.');
  const excluded = exclude
    .flatMap((each) => [each, each.includes('/') ? `${each}/**` : `**/${each}/**`])
    .map(globMatcher);
  const { entries, truncated, notices } = await chat.like(
    'list_files',
    ({ files }) =>
      listFiles(files, path, {
        glob: pattern,
        depth: LIMITS.folderDepth,
        limit: max_results,
        keep: (trail, found) =>
          (type === 'any' || (found === 'directory') === (type === 'directory')) &&
          !excluded.some((matches) => matches(trail)),
      }),
    'counted',
  );
  const matches = entries.map((entry) => {
    const absolute = normalise(entry.path);
    const below = absolute !== path && isWithin(absolute, path);
    return { path: below ? posix.relative(path, absolute) : absolute, ...factsOf(entry) };
  });
  return { pattern, path, matches, truncated, notices };
}
