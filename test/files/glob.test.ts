import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { globMatcher } from '../../src/files/glob.ts';

test.each([
  ['*.md', 'a/b/NOTES.MD', true],
  ['*.md', 'a.md/b', false],
  ['src/*.ts', 'src/a/b.ts', false],
  ['./src/**/*.ts', 'src/b.ts', true],
  ['*.{jpg,png}', '.hidden.png', true],
  ['città*', 'Citta\u0300 1', true],
  ['a*', 'a\nb', true],
  ['photo (1).jpg', 'photo (1).jpg', true],
  ['a/**', 'a/b/c', true],
  ['\\[1\\]+[!x]', '[1]+y', true],
  ['*a*a*a*a*a*a*a*a*a*a*a*a*b', 'a'.repeat(250), false],
])('%j against %j is %s', (glob, path, expected) => {
  expect(globMatcher(glob)(path)).toBe(expected);
});

test('it agrees with picomatch', () => {
  const joined = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 2, maxLength: 4 }).map((all) => all.join('/'));
  const globs = joined('*', '**', 'a', 'a*', '*b', '?', '[ab]', '[^a]', '{a,ab}', '.*', '*.b');
  fc.assert(
    fc.property(globs, joined('a', 'b', 'ab', '.a', 'a.b'), (glob, path) => {
      // There `a/**` matches `a` too. Here, as in git and ripgrep, it means what is inside.
      fc.pre(!glob.endsWith('/**'));
      expect(globMatcher(glob)(path)).toBe(picomatch(glob, { dot: true, fastpaths: false })(path));
    }),
    { numRuns: 1000 },
  );
});
