import { clip } from '../../core/clip.ts';
import { BerthError } from '../../core/errors.ts';
import { suggest } from '../../core/validate.ts';
import type { Skill } from '../../skills/skill.ts';

type Named = Pick<Skill, 'id' | 'name'>;

const COMMAND = /^\s*\/([^\s/]+)(?:\s|$)/;
/** Only this much of a message can be a skill's name. */
const NAME_CHARACTERS = 400;

/** False for most messages, and for one that begins with a path. */
export function mayNameSkill(text: string): boolean {
  return COMMAND.test(text);
}

/** The id that `/<skill>` or `/use <skill name>` names. Only the second fails if there is none. */
export function skillNamed(text: string, skills: Named[]): string | undefined {
  const [command, word] = COMMAND.exec(text) ?? [];
  if (!command || !word) return undefined;
  if (word.toLowerCase() !== 'use') return find(word, skills);

  const words =
    text.slice(command.length).trimStart().slice(0, NAME_CHARACTERS).split('\n')[0]?.match(/\S+/g) ?? [];
  // The longest first, since the request follows the name with nothing between.
  for (let count = words.length; count > 0; count--) {
    const id = find(words.slice(0, count).join(' '), skills);
    if (id) return id;
  }
  const [first] = words;
  if (!first) throw new BerthError('invalid_input', 'Name a skill after /use, and then say what you want.');
  const ids = skills.map(({ id }) => id);
  const hint = ids.length > 0 ? clip(suggest(first, ids), 500) : 'you have none';
  throw new BerthError('not_found', `There is no skill ${JSON.stringify(first.slice(0, 80))} (${hint})`);
}

function find(given: string, skills: Named[]): string | undefined {
  const wanted = folded(given.replace(/[:,.]$/, ''));
  const skill =
    skills.find(({ id }) => id === given) ??
    skills.find(({ id }) => folded(id) === wanted) ??
    skills.find(({ name }) => folded(name) === wanted);
  return skill?.id;
}

function folded(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '-');
}
