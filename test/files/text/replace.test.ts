import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatOf } from '../../../src/files/text/format.ts';
import { occurrences } from '../../../src/files/text/occurrences.ts';
import { replace } from '../../../src/files/text/replace.ts';
import { SAVED_AS } from '../../support/texts.ts';

const of = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 60, size: 'max' });
const prose = of('a', 'b', ' ', 'é', '$&', '\n', '\r\n');

const edit = (bytes, old, replacement, all = false) =>
  replace(bytes, formatOf(bytes, true), { old, new: replacement, all });
const edited = (text, ...rest) => edit(Buffer.from(text), ...rest).bytes.toString();

function refusalOf(text, old, replacement = 'x') {
  try {
    return edited(text, old, replacement);
  } catch (error) {
    return error.message;
  }
}

test('changing words in lines given with LF leaves every other byte, in every encoding', () => {
  const ways = fc.constantFrom(...Object.values(SAVED_AS));
  fc.assert(
    fc.property(prose, prose, prose, ways, (before, between, after, save) => {
      const piece = (first, last) => `${first}${between}${last}`;
      const file = (first, last) =>
        save(
          `A café list, long enough to be known by: ${'x'.repeat(200)} ${before}${piece(first, last)}${after}`,
        );
      const lf = (first, last) => piece(first, last).replaceAll('\r\n', '\n');
      const { bytes } = edit(file('ONE', 'TWO'), lf('ONE', 'TWO'), lf('$1 €', '$`'));
      expect(bytes.toString('hex')).toBe(file('$1 €', '$`').toString('hex'));
    }),
  );
});

test('damaged bytes outside the match survive', () => {
  const junk = fc.uint8Array({ maxLength: 40 });
  const marked = fc.constantFrom('UTF-8 with a BOM', 'UTF-16LE with a BOM', 'UTF-16BE with a BOM');
  fc.assert(
    fc.property(junk, junk, marked, (before, after, saved) => {
      const save = SAVED_AS[saved];
      const word = (text) => save(text).subarray(save('').length);
      const file = (text) => Buffer.concat([save('a'), before, before, word(text), after]);
      expect(edit(file('NEEDLE'), 'NEEDLE', 'pin').bytes).toEqual(file('pin'));
    }),
  );
});

test('replace_all agrees with the language, and its diff turns the old text into the new', () => {
  const line = of('a', 'b', 'c', 'c', 'c', '\n', '\n');
  const short = fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 3 });
  fc.assert(
    fc.property(line, short, short, line, (start, old, replacement, end) => {
      fc.pre(old !== '' && old !== replacement);
      const text = start + old + end;
      const { bytes, diff, diffTruncated } = edit(Buffer.from(text), old, replacement, true);
      expect(bytes.toString()).toBe(text.split(old).join(replacement));
      if (!diffTruncated) expect(applyPatch(text, diff)).toBe(bytes.toString());
    }),
    { numRuns: 2000 },
  );
});

test('every occurrence is found, overlapping ones too', () => {
  fc.assert(
    fc.property(of('a', 'b'), fc.stringMatching(/^[ab]{1,5}$/), (text, wanted) => {
      const expected = [...text].flatMap((_, at) => (text.startsWith(wanted, at) ? at : []));
      expect([...occurrences(text, wanted, true)].map(({ start }) => start)).toEqual(expected);
    }),
  );
});

test.each([
  ['a line added to a CRLF file', 'a\r\nb\r\n', 'a', 'a\nx', 'a\r\nx\r\nb\r\n'],
  ['a line added among mixed endings', 'a\nb\r\nc\nd', 'a\nb\nc\n', 'a\nx\nb\nc\n', 'a\nx\nb\r\nc\nd'],
  ['a line removed among mixed endings', 'a\nb\r\nc\nd', 'a\nb\nc\n', 'b\nc\n', 'b\r\nc\nd'],
  ['old starting with a line break', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['lines that end with CR', 'a\rb\rc\r', 'a\nb', 'x\ny\nz', 'x\ry\rz\rc\r'],
  ['CRLF given for an LF file', 'a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
  ['a CR that is removed on purpose', 'a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
  ['accents that are stored apart', 'a cafe\u0301', 'café', 'thé', 'a the\u0301'],
  ['a stray NUL', 'a name that was padded\0\n', 'name', 'word', 'a word that was padded\0\n'],
  ['a BOM copied into both', '\ufeffa\n', '\ufeffa', '\ufeffb', '\ufeffb\n'],
])('%s', (_, text, old, replacement, expected) => {
  expect(edited(text, old, replacement)).toBe(expected);
});

const CODE = `import os\n\n${'# filler\n'.repeat(20)}def total(items):\n\treturn sum(item.price for item in items)\n\nprint("done")\n`;

test.each([
  ['other indentation', 'def total(items):\n    return sum(item.price', /only in spaces.*\n23\tdef total/s],
  [
    'a wrong word',
    'def total(items):\n\treturn sum(item.cost for item in items)',
    /line 2 is.*\n24\t\treturn/s,
  ],
  ['line numbers', '23\tdef total(items):', /line numbers.*\n23\tdef total/s],
  ['curly quotes', 'print(“done”)', /\n26\tprint\("done"\)/],
  ['nothing like it', 'SELECT * FROM z', /Nothing in the file is like it/],
  ['many matches', 'filler', /occurs 20 times.*replace_all.*\n3\t# filler\n4\t/s],
])('a refusal shows the way: %s', (_, old, expected) => {
  expect(refusalOf(CODE, old)).toMatch(expected);
});

test('an edit that was already made, and matches that overlap, are named', () => {
  expect(refusalOf(CODE, 'def sum_up(items):', 'def total(items):')).toContain('already holds new');
  expect(refusalOf('aaa', 'aa')).toContain('occurs 2 times');
});

test('the diff of one enormous line shows the change, and that of many changes is cut', () => {
  const filler = 'x'.repeat(500_000);
  const { diff } = edit(Buffer.from(`${filler}OLD${filler}`), 'OLD', 'NEW');
  expect(diff).toMatch(/^@@ -1,1 \+1,1 @@\n-x+OLDx+\n.*\+x+NEWx+\n/s);
  expect(diff.length).toBeLessThan(3000);

  const many = edit(Buffer.from('a;b\n'.repeat(10_000)), ';', ',', true);
  expect(many).toMatchObject({ count: 10_000, diffTruncated: true });
  expect(many.diff).not.toContain('\n a;b');
});

test('an edit that would blow the file up is refused before it is built', () => {
  expect(() => edited('a'.repeat(100_000), 'a', 'b'.repeat(100_000), true)).toThrow(/over 16 MiB/);
});
