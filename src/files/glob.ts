import { RE2JS } from 're2js';
import { BerthError } from '../core/errors.ts';

const TOKEN = /\\.|(?<=^|[/{,])\*\*(?:\/|$)|\[[!^]?\]?[^\]/]*\]|./gsu;
const WILDCARDS: Record<string, string> = { '**/': '(?:[^/]+/)*', '**': '.+', '*': '[^/]*', '?': '[^/]' };

/**
 * Tests a relative path against a glob, ignoring case. One with no slash matches a name at any depth.
 * It runs on RE2, because the glob libraries backtrack, and `*a*a*a*a*b` would hold up the whole daemon.
 */
export function globMatcher(glob: string): (path: string) => boolean {
  const anywhere = glob.includes('/') ? glob.replace(/^\.\//, '') : `**/${glob}`;
  try {
    const pattern = RE2JS.compile(toPattern(anywhere.normalize()), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
    return (path) => pattern.matches(path.normalize());
  } catch {
    throw new BerthError(
      'invalid_input',
      'glob: expected a pattern such as *.md, src/**/*.ts or *.{jpg,png}',
    );
  }
}

function toPattern(glob: string): string {
  let openBraces = 0;
  return glob.replace(TOKEN, (token) => {
    if (token === '{') {
      openBraces++;
      return '(?:';
    }
    if (openBraces > 0 && token === ',') return '|';
    if (openBraces > 0 && token === '}') {
      openBraces--;
      return ')';
    }
    if (/^\[.+\]$/s.test(token)) return token.replace(/^\[[!^](.*)\]$/s, '[^/$1]');
    return WILDCARDS[token] ?? RE2JS.quote(token.replace(/^\\(?=.)/s, ''));
  });
}
