import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import type { FoundNotes } from '../memory/search/search.ts';
import { defineTool } from './tool.ts';

const DEFAULT_LIMIT = 10;

export const memorySearch = defineTool({
  name: 'memory_search',
  description:
    'Find notes in user-memory/ and shared-memory/ by their words, best first. Case, accents and word endings do ' +
    'not matter. If no note has all the words, it gives those that have some.',
  needs: 'namespace.read',
  input: z.strictObject({
    query: z
      .string()
      .max(LIMITS.searchCharacters)
      .describe('Plain words, with no operators. Words in double quotes are looked for together first.'),
    scope: z
      // Other words that models and people use for the same stores.
      .enum(['all', 'user', 'shared', 'private', 'user-memory', 'shared-memory'])
      .optional()
      .describe('user for the private notes, or shared. Default: all.'),
    limit: z.int().min(1).max(LIMITS.searchHits).optional().describe(`Default: ${DEFAULT_LIMIT}.`),
  }),

  async run({ query, scope = 'all', limit = DEFAULT_LIMIT }, { memory, meaning }) {
    const store = scope.startsWith('shared') ? 'shared' : 'user';
    const data = await memory.search(query, scope === 'all' ? undefined : store, limit, meaning);
    return { text: [describe(data), data.notice].filter(Boolean).join('\n'), data };
  },
});

function describe({ hits, partial }: FoundNotes): string {
  if (hits.length === 0) return 'No note matches. Try other words, or list_files on user-memory.';
  // Quoted, so that an odd name cannot pass for a second hit.
  const lines = hits.map(
    ({ path, snippet, similar }) =>
      `${JSON.stringify(path)}${similar ? ' [similar in meaning]' : ''}: ${snippet}`,
  );
  return [...(partial ? ['No note has all the words. These have some:'] : []), ...lines].join('\n');
}
