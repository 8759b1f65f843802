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
export function compile({ pattern, literal, ignoreCase }: Query): RE2JS {
  let compiled: RE2JS;
  try {
    const source = literal ? RE2JS.quote(pattern) : withUnicodeWords(pattern);
    compiled = RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    throw badPattern(explain(error));
  }
  if (compiled.programSize() > LARGEST_PROGRAM) throw badPattern('it repeats too much');
  return compiled;
}

export function badPattern(why: string): BerthError {
  return new BerthError(
    'invalid_input',
    `pattern: ${why.slice(0, 500)}. Set literal to search for plain text. Look-around and back-references are not supported.`,
  );
}

/** For ripgrep `\w` is a letter of any script, and for RE2 only an ASCII one. */
function withUnicodeWords(pattern: string): string {
  let inClass = false;
  return pattern.replace(/\\.|\[:\^?[a-z]+:\]|\[\^?\]?|\]/g, (token) => {
    if (token === '\\w') return inClass ? WORD : `[${WORD}]`;
    if (token === '\\W' && !inClass) return `[^${WORD}]`;
    if (token === ']') inClass = false;
    else if (/^\[(?!:)/.test(token)) inClass = !(inClass && token.endsWith(']'));
    return token;
  });
}
