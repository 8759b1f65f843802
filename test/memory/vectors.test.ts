import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { Meaning } from '../../src/memory/meaning/meaning.ts';
import { passagesOf } from '../../src/memory/meaning/passages.ts';
import { searchNotes } from '../../src/memory/meaning/search.ts';
import { pack, similarity } from '../../src/memory/meaning/vectors.ts';
import { CAUSE, scratchStore } from './support.ts';

test('passages are bounded, and add up to the text', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', ' ', '\n', 'é', '漢字漢字漢字', '😀😀😀'),
    maxLength: 600,
    size: 'max',
  });
  fc.assert(
    fc.property(text, (each) => {
      const passages = passagesOf(each);
      expect(passages.join('')).toBe(each);
      expect(Math.max(...passages.map((one) => Buffer.byteLength(one)))).toBeLessThanOrEqual(
        LIMITS.passageBytes,
      );
    }),
  );
  expect(passagesOf('x'.repeat(LIMITS.noteBytes))).toHaveLength(LIMITS.passagesPerNote);
});

test('packing keeps the cosine', () => {
  const vector = fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: 64, maxLength: 64 });
  const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
  fc.assert(
    fc.property(vector, vector, (a, b) => {
      const exact = dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
      expect(Math.abs(similarity(pack(a), pack(b)) - exact)).toBeLessThan(0.02);
    }),
  );
});

/** A store whose model answers once `gate` lets it. */
function searchable(notes: object, gate: (patient: boolean, texts: string[]) => unknown) {
  const { store } = scratchStore(notes);
  const embed = async (texts, { patient }) => {
    await gate(patient, texts);
    return texts.map((text) => (/car|automobile/.test(text) ? [1, 0] : [0, 1]));
  };
  const meaning = new Meaning({
    embedder: () => ({ key: 'm', embed }),
    notes: { get: () => store },
    exists: () => true,
    log: console,
  });
  onTestFinished(() => meaning.close());
  const sources = () => [{ scope: 'user', root: 'r', store }];
  return {
    store,
    find: () => searchNotes(meaning, { userId: 'u', query: 'car', limit: 5, sources, admit: () => true }),
  };
}

test('a search does not wait long for its vector or for the index, which goes on and sees an edit', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const open = [];
  const gates = [0, 1].map(() => new Promise((resolve) => open.push(resolve)));
  const { store, find } = searchable(
    { a: 'automobile', b: 'automobile', c: 'car' },
    (patient) => gates[Number(patient)],
  );
  const after = async (seconds: number) =>
    (await Promise.all([find(), vi.advanceTimersByTimeAsync(seconds * 1000)]))[0];

  const slow = { hits: [{ path: 'r/c' }], notice: expect.stringContaining('slow') };
  expect(await after(LIMITS.queryEmbeddingSeconds)).toMatchObject(slow);
  expect(await find()).toMatchObject(slow);
  open[0]();
  await new Promise(setImmediate);
  expect(await after(LIMITS.indexWaitSeconds)).toMatchObject({
    ...slow,
    notice: expect.stringContaining('indexing'),
  });
  store.write(CAUSE, 'b', 'milk');
  open[1]();
  expect((await find()).hits.map(({ path }) => path)).toEqual(['r/c', 'r/a']);
});

test('a large store is embedded in batches, and searched to its end', async () => {
  const sizes: number[] = [];
  const notes = Object.fromEntries(
    Array.from({ length: 1100 }, (_, n) => [`n${n}`, n === 1099 ? 'automobile' : 'milk']),
  );
  const { find } = searchable(notes, (patient, texts) => patient && sizes.push(texts.length));
  await expect
    .poll(find)
    .toEqual({ hits: [{ path: 'r/n1099', snippet: 'automobile', similar: true }], partial: false });
  expect(sizes).toEqual([...Array(34).fill(32), 12]);
});
