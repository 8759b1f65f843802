import { distance } from 'fastest-levenshtein';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

const PLACEHOLDERS = [
  'USER',
  'FOLDERS',
  'SANDBOX_COMMANDS',
  'SKILLS_LIST',
  'MEMORY',
  'WORKING_FOLDER',
  'TASK_AGENTS',
] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

/** Parsed before any value is known, so that no value can ever be taken for a placeholder. */
export type Template = (string | { placeholder: Placeholder })[];

/** Gives the text of a file in agents/common, or undefined if there is none. */
export type ReadCommon = (name: string) => string | undefined;

const COMMENT = /(<!--(?:(?!<!--).)*?-->)/s;

/** Resolves includes and finds the placeholders. Any other comment is for the file's human readers, and goes. */
export function compile(text: string, readCommon: ReadCommon): Template {
  const template: Template = [];
  const used = { includes: 0, characters: 0 };

  function expand(source: string, trail: string[]): void {
    used.characters += source.length;
    if (used.characters > LIMITS.agentCharacters || used.includes++ > LIMITS.agentIncludes) {
      throw broken(
        trail,
        `It grows past ${LIMITS.agentCharacters} characters or ${LIMITS.agentIncludes} includes.`,
      );
    }
    for (const [index, part] of source.split(COMMENT).entries()) {
      const directive = index % 2 === 1 ? part.slice(4, -3).trim() : undefined;
      const included = directive && /^include(?::\s*|\s+)(?:common\/)?(\S+\.md)$/i.exec(directive)?.[1];
      if (directive === undefined) template.push(part);
      else if (included) include(included, trail);
      else template.push(...placeholderIn(directive, trail));
    }
  }

  function include(name: string, trail: string[]): void {
    const path = `common/${name}`;
    if (trail.includes(path))
      throw broken(trail, `The includes form a cycle: ${[...trail, path].join(' → ')}.`);
    const source = /^\w[\w.-]*$/.test(name) ? readCommon(name) : undefined;
    if (source === undefined)
      throw broken(trail, `It includes ${JSON.stringify(path)}, which does not exist.`);
    expand(source.trim(), [...trail, path]);
  }

  if (!text.trim()) throw broken(['AGENT.md'], 'It has no instructions. Write them below the front matter.');
  expand(text, ['AGENT.md']);
  return template;
}

/** Adds it at the end, if the template has it nowhere. */
export function including(template: Template, placeholder: Placeholder): Template {
  const has = template.some((part) => typeof part !== 'string' && part.placeholder === placeholder);
  return has ? template : [...template, '\n\n', { placeholder }];
}

export async function fill(
  template: Template,
  values: Partial<Record<Placeholder, () => Promise<string> | string>>,
): Promise<string> {
  const names = new Set(template.flatMap((part) => (typeof part === 'string' ? [] : part.placeholder)));
  const known = new Map(
    await Promise.all([...names].map(async (name) => [name, await values[name]?.()] as const)),
  );
  const text = template
    .map((part) => (typeof part === 'string' ? part : known.get(part.placeholder)))
    .join('');
  return `${text.replace(/\n{3,}/g, '\n\n').trim()}\n`;
}

function placeholderIn(directive: string, trail: string[]): Template {
  const placeholder = PLACEHOLDERS.find((name) => name === directive.toUpperCase());
  if (placeholder) return [{ placeholder }];
  const meant =
    /^[A-Z_]+$/.test(directive) && PLACEHOLDERS.find((name) => distance(name, directive) <= name.length / 2);
  if (meant) throw broken(trail, `There is no placeholder ${directive}; did you mean ${meant}?`);
  return [];
}

function broken(trail: string[], message: string): BerthError {
  return new BerthError('invalid_input', `${trail.at(-1)}: ${message}`);
}
