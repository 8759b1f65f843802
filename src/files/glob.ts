import picomatch from 'picomatch';
import { RE2JS } from 're2js';
import { BerthError } from '../core/errors.ts';

/**
 * Tests a relative path against a glob, ignoring case. One with no slash matches a name at any depth.
 * It runs on RE2, because a backtracking engine would let `*a*a*a*a*b` hold up the whole daemon.
 */
export function globMatcher(glob: string): (path: string) => boolean {
  const anywhere = glob.includes('/') ? glob.replace(/^\.\//, '') : `**/${glob}`;
  try {
    const { source } = picomatch.makeRe(anywhere.normalize(), {
      dot: true,
      noextglob: true,
      nonegate: true,
      fastpaths: false,
    });
    const pattern = RE2JS.compile(withoutLookarounds(source), RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
    return (path) => pattern.matches(path.normalize());
  } catch {
    throw new BerthError(
      'invalid_input',
      'glob: expected a pattern such as *.md, src/**/*.ts or *.{jpg,png}',
    );
  }
}

/** picomatch uses them only to refuse `.`, `..` and empty names, which a walk never gives. RE2 has none. */
function withoutLookarounds(source: string): string {
  return source.replace(/\(\?[!=](?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)/g, '');
}
