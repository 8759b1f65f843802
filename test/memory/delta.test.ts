import fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { applyDelta, applyDeltas, deltaBetween, revert } from '../../src/memory/delta.ts';

// A diff gives up after a while, which a busy machine must not bring about.
vi.useFakeTimers({ toFake: ['Date'] });
afterAll(() => vi.useRealTimers());

const text = fc.string({
  unit: fc.constantFrom('a', 'b', '\n', '\r\n', '. ', '。', '😀', '😁'),
  maxLength: 40,
});
const lines = (count) => Array.from({ length: count }, (_, n) => `Entry ${n}: the same long words again\n`);

test('a delta turns one text into the other, also after being stored', () => {
  fc.assert(
    fc.property(text, text, (from, to) => {
      const stored = Buffer.from(JSON.stringify(deltaBetween(from, to))).toString();
      expect(applyDelta(from, JSON.parse(stored))).toBe(to);
    }),
  );
});

test('a run of deltas leads through every text, however long it is', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 300, size: 'max' }), (texts) => {
      const deltas = texts.map((to, index) => deltaBetween(texts[index - 1] ?? '', to));
      expect(applyDeltas('', deltas)).toBe(texts.at(-1));
    }),
    { numRuns: 30 },
  );
  const scattered = Array.from({ length: 2000 }, (_, n) => [[(n * 7919) % 5000, n % 3, `${n}`]]);
  const start = lines(200).join('');
  expect(applyDeltas(start, scattered)).toBe(scattered.reduce(applyDelta, start));
});

test('a delta is as small as the edits, however far apart they are', () => {
  const old = lines(2000);
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(1990), fc.nat(1), text), { maxLength: 5 }), (edits) => {
      const edited = [...old];
      for (const [at, removed, added] of edits) edited.splice(at, removed, added);
      const delta = deltaBetween(edited.join(''), old.join(''));
      expect(JSON.stringify(delta).length).toBeLessThanOrEqual(2 + edits.length * 100);
    }),
    { numRuns: 50 },
  );
});

test('a delta is still right when the texts differ too much to compare', () => {
  const [from, to] = [lines(3000).join(''), lines(3000).reverse().join('')];
  expect(applyDelta(from, deltaBetween(from, to))).toBe(to);
});

test('reverting an edit keeps a later edit to another line', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(19), { minLength: 2, maxLength: 2 }), ([first, second]) => {
      const before = lines(20);
      const after = before.with(first, 'first\n');
      const reverted = revert(before.join(''), after.join(''), after.with(second, 'second\n').join(''));
      expect(reverted).toBe(before.with(second, 'second\n').join(''));
    }),
  );
});

test.each([
  ['an append before another', 'a\n', 'a\nb\n', 'a\nb\nc\n', 'a\nc\n'],
  ['the same with no final line break', 'a', 'a\nb', 'a\nb\nc', 'a\nc'],
  ['the same with CRLF', 'a', 'a\r\nb', 'a\r\nb\r\nc', 'a\r\nc'],
  ['a removal before an append', 'a\nb\n', 'a\n', 'a\nc\n', 'a\nb\nc\n'],
  ['two edits to one number', 'rent 100', 'rent 1000', 'rent 2000', undefined],
  ['a removal that was typed back', 'a\nb\n', 'a\n', 'a\nb\nc\n', undefined],
])('reverting %s', (_, before, after, current, expected) => {
  expect(revert(before, after, current)).toBe(expected);
});
