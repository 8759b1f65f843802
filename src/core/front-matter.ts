import { parseDocument } from 'yaml';
import { BerthError } from './errors.ts';
import { KIB, LIMITS } from './limits.ts';

export interface FrontMatter {
  /** By lower-case key. Every scalar is text, so that a name such as 1.10 stays as it was typed. */
  fields: Map<string, unknown>;
  body: string;
}

const OPENING = /^\s*-{3,}[ \t]*\n/;
const CLOSING = /^(?:-{3,}|\.{3})[ \t]*(?:\n|$)/m;
const KEY = /^["']?([\w-]+)["']?[ \t]*:/;

/**
 * Splits a Markdown file at its YAML header. Other products read headers line by line, so many in the wild are
 * not quite YAML; a field that does not parse is taken as it was typed. Undefined if there is no header.
 */
export function readFrontMatter(text: string): FrontMatter | undefined {
  const clean = text.replace(/^\ufeff+/, '').replace(/\r\n?/g, '\n');
  const start = OPENING.exec(clean)?.[0].length;
  if (start === undefined) return undefined;
  const closing = CLOSING.exec(clean.slice(start, start + LIMITS.frontMatterCharacters));
  if (!closing) {
    const limit = `${LIMITS.frontMatterCharacters / KIB} KiB`;
    throw new BerthError('invalid_input', `The front matter has no closing --- line in its first ${limit}.`);
  }
  const header = clean.slice(start, start + closing.index);
  const entries = entriesOf(header) ?? header.split(/\n(?=["']?[\w-]+["']?[ \t]*:)/).flatMap(rescue);
  return {
    fields: new Map(entries.map(([key, value]) => [key.toLowerCase(), value])),
    body: clean.slice(start + closing.index + closing[0].length),
  };
}

/** A field as one line of text. */
export function lineOf(value: unknown): string {
  return flatten(value)
    .join(', ')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** A field as a list, whether it was written as one or as words with commas. */
export function listOf(value: unknown): string[] {
  // Lines of `-item` come folded into one. A comma also stands inside a version range and a list of extras.
  const items =
    typeof value === 'string' ? value.split(/\n| -(?=\w)|,(?!\s*[<>=!~]|[\w ,-]{0,80}\])/) : flatten(value);
  return items.map((item) => item.trim().replace(/^-\s*/, '')).filter(Boolean);
}

/** `pip: [a, b]` gives `pip: a` and `pip: b`. Aliases and long keys multiply, so the result is bounded. */
function flatten(value: unknown): string[] {
  const items: string[] = [];
  const seen = new Set<object>();
  let room = 2 * LIMITS.frontMatterCharacters;

  function visit(part: unknown, keys: string): void {
    if (typeof part === 'string' && room > 0) {
      items.push(keys + part);
      room -= keys.length + part.length;
    }
    if (typeof part !== 'object' || part === null || seen.has(part)) return;
    seen.add(part);
    for (const [key, inner] of Object.entries(part))
      visit(inner, Array.isArray(part) ? keys : `${keys}${key}: `);
  }
  visit(value, '');
  return items;
}

function entriesOf(yaml: string): [string, unknown][] | undefined {
  try {
    const document = parseDocument(yaml, {
      schema: 'failsafe',
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'error',
    });
    const value: unknown = document.errors.length === 0 ? document.toJS({ maxAliasCount: 20 }) : undefined;
    return typeof value === 'object' && value && !Array.isArray(value) ? Object.entries(value) : undefined;
  } catch {
    return undefined;
  }
}

function rescue(field: string): [string, unknown][] {
  const [opening, key] = KEY.exec(field) ?? [];
  if (!opening || !key) return [];
  const value = field.slice(opening.length);
  const repaired = `${key}: ${value.replace(/^\t+/gm, '  ')}`;
  return entriesOf(repaired) ?? [[key, value.trim().replace(/^[>|][+-]?\s|^(["'])(.*)\1$/s, '$2')]];
}
