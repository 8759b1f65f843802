import type {
  GetPromptRequestParams,
  GetPromptResult,
  ListPromptsResult,
} from '@modelcontextprotocol/server';
import { LIMITS } from '../../core/limits.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Catalog } from '../../skills/catalog.ts';
import type { Skill } from '../../skills/skill.ts';
import type { Pipeline } from '../../tools/pipeline.ts';

const TASK = { name: 'task', description: 'What to do with this skill.', required: false };

/** Each skill in use is a prompt, which most clients offer as a slash command. A cursor is the last id of a page. */
export function listSkills(skills: Skill[], cursor = ''): ListPromptsResult {
  const rest = skills
    .filter(({ id, valid, shadowed_by }) => valid && !shadowed_by && id > cursor)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const page = rest.slice(0, LIMITS.listedItems);
  return {
    prompts: page.map(({ id, name, description }) => ({
      name: id,
      title: name,
      description,
      arguments: [TASK],
    })),
    nextCursor: rest.length > page.length ? page.at(-1)?.id : undefined,
  };
}

export async function skillPrompt(
  { name, arguments: given }: GetPromptRequestParams,
  catalog: Catalog,
  { principal, ...options }: { principal: Principal; origin: Origin; signal: AbortSignal },
  pipeline: Pipeline,
): Promise<GetPromptResult> {
  const { skill } = catalog.get(name);
  const { data } = await pipeline.call(principal, 'read_file', { path: skill.file }, options);
  const parts = [
    `Follow this skill. It lies in ${JSON.stringify(skill.path)} on the Berth computer, and its paths start there.`,
    data.content,
    data.truncated &&
      `That is only its start. Read the rest of ${JSON.stringify(skill.file)} with read_file.`,
    given?.task && `The task: ${given.task}`,
  ];
  return {
    description: skill.description,
    messages: [{ role: 'user', content: { type: 'text', text: parts.filter(Boolean).join('\n\n') } }],
  };
}
