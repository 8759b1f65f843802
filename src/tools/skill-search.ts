import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { searchSkills } from '../skills/search.ts';
import { catalogOf, projectArgument, skillLine } from './skill-lookup.ts';
import { defineTool } from './tool.ts';

export const skillSearch = defineTool({
  name: 'skill_search',
  description:
    'Find skills by the words of their names and descriptions. Read the SKILL.md of one before you use it.',
  needs: 'namespace.read',
  input: z.strictObject({
    query: z.string().min(1).max(LIMITS.searchCharacters).describe('A few words about the task.'),
    limit: z.int().min(1).max(LIMITS.searchHits).default(5),
    project: projectArgument,
  }),

  async run({ query, limit, project }, context) {
    const catalog = await catalogOf(context, project);
    const data = await searchSkills(catalog, context.meaning, { userId: context.user.id, query, limit });
    const text =
      data.hits.map(skillLine).join('\n') || 'No skill has those words. Try others, or list_items.';
    return { text: [text, data.notice].filter(Boolean).join('\n'), data };
  },
});
