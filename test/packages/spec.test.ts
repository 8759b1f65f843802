import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasCode } from '../../src/core/errors.ts';
import { formatSpec, PACKAGE_KINDS, parseSpec } from '../../src/packages/spec.ts';

const piece = fc.constantFrom(
  ...'a b Z 1 2.0 - -- _ . .. / @ : = == >= < ~= ^ * + , [ ] [x] ; $ ` \' " \\ # ! file: git+ http:// .whl .tgz .deb npm:'.split(
    ' ',
  ),
  ' ',
  '\n',
  '\0',
  'K',
  'ſ',
);
const anyText = fc
  .tuple(
    fc.constantFrom('', ...PACKAGE_KINDS.map((kind) => `${kind}:`)),
    fc.constantFrom('', 'ab', 'a/b', 'ab@'),
    fc.array(piece, { maxLength: 4 }),
  )
  .map(([prefix, start, pieces]) => prefix + start + pieces.join(''));

function tryParse(text: string) {
  try {
    return parseSpec(text);
  } catch (error) {
    if (hasCode(error, 'invalid_input')) return undefined;
    throw error;
  }
}
const accepted = anyText.map(tryParse).filter(Boolean);

test.each([
  ['jq', 'system:jq'],
  ['github-cli', 'system:gh'],
  ['system:g++=4:14.2.0-1', 'system:g++=4:14.2.0-1'],
  [' PIP: Scikit_Image >= 0.2 , < 1\r', 'pip:scikit-image>=0.2,<1'],
  ['pip:psycopg[binary]', 'pip:psycopg[binary]'],
  ['npm:@scope/name@^5', 'npm:@scope/name@^5'],
  ['npm:typescript@next', 'npm:typescript@next'],
  ['github:CLI/cli@v2.40.0', 'github:cli/cli@v2.40.0'],
])('%j is %s', (text, canonical) => {
  expect(formatSpec(parseSpec(text))).toBe(canonical);
});

test.each([
  '',
  'pip:',
  'pip:>=1',
  'pip:-e .',
  'pip:a.whl',
  'npm:a@file:b',
  'npm:user/repo',
  'jq-',
  'gem:rails',
  'github:a/..',
  '$(id)',
])('%j is refused', (text) => {
  expect(() => parseSpec(text)).toThrow('is not a package');
});

test('a spec that is written out reads back the same', () => {
  fc.assert(
    fc.property(accepted, (spec) => {
      expect(parseSpec(formatSpec(spec))).toEqual(spec);
    }),
    { numRuns: 3000 },
  );
});

test('no spec can pass for an option, a path or an address', () => {
  fc.assert(
    fc.property(accepted, ({ kind, name, pin }) => {
      expect(name).toMatch(/^[@a-z0-9]/i);
      expect(name + pin).toMatch(/^[ -~]+$/);
      expect(name + pin).not.toMatch(/[;$`'"\\]|:\//);
      if (kind === 'npm') expect(pin).not.toMatch(/[/:]|^@\./);
      if (kind === 'pip' || kind === 'system') expect(name + pin).not.toMatch(/[/ @]/);
    }),
    { numRuns: 3000 },
  );
});
