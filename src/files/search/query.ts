import { RE2JS } from 're2js';
import { BerthError, explain } from '../../core/errors.ts';

export interface Query {
  pattern: string;
  glob: string | undefined;
  ignoreCase: boolean;
  literal: boolean;
  context: number;
  limit: number;
  includeIgnored: boolean;
}

/** What programs fill, and what would crowd a person's own files out of the results. */
export const SKIPPED_FOLDERS = ['.git', 'node_modules', '.venv', '.cache', '.local', '.npm'];

const LARGEST_PROGRAM = 5000;
const WORD = String.raw`\pL\pM\p{Nd}_`;

/** The pattern for RE2, whose time is linear: a backtracking engine would let one search hold up the daemon. */
export function compile(query: Query): RE2JS {
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(
      withUnicodeWords(sourceOf(query)),
      query.ignoreCase ? RE2JS.CASE_INSENSITIVE : 0,
    );
  } catch (error) {
    throw badPattern(explain(error));
  }
  if (compiled.programSize() > LARGEST_PROGRAM) throw badPattern('it repeats too much');
  return compiled;
}

export function badPattern(why: string): BerthError {
  return new BerthError(
    'invalid_input',
    `pattern: ${why.slice(0, 500)}. Set literal to search for plain text. A match lies within one line, with no look-around or back-references.`,
  );
}

/** The regular expression that is searched for. An accent matches however it is stored: a Mac keeps it apart. */
export function sourceOf({ pattern, literal }: Query): string {
  return rewrite(literal ? RE2JS.quote(pattern) : pattern, (token, inClass) => {
    if (inClass || !/^\p{L}/u.test(token)) return token;
    const forms = new Set([token, token.normalize('NFC'), token.normalize('NFD')]);
    return forms.size > 1 ? `(?:${[...forms].join('|')})` : token;
  });
}

/** For ripgrep `\w` is a letter of any script, and for RE2 only an ASCII one. */
function withUnicodeWords(pattern: string): string {
  return rewrite(pattern, (token, inClass) => {
    if (token === '\\w') return inClass ? WORD : `[${WORD}]`;
    return token === '\\W' && !inClass ? `[^${WORD}]` : token;
  });
}

/** Visits each escape and each letter with its accents, knowing whether it lies between square brackets. */
function rewrite(pattern: string, change: (token: string, inClass: boolean) => string): string {
  let inClass = false;
  return pattern.replace(/\\.|\[:\^?[a-z]+:\]|\[\^?\]?|\]|\p{L}\p{M}*/gu, (token) => {
    if (token === ']') inClass = false;
    else if (/^\[(?!:)/.test(token)) inClass = !(inClass && token.endsWith(']'));
    return change(token, inClass);
  });
}
