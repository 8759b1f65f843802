import { existsSync, mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { DataFolder } from '../../src/core/data-folder.ts';
import { rehearse } from '../../src/memory/undo.ts';
import { stepFor } from '../../src/memory/undo-step.ts';
import { UserDatabases } from '../../src/store/user-databases.ts';
import { scratchFolder } from '../support/fixtures.ts';
import { CAUSE, changesOf, scratchStore, takeBack } from './support.ts';

test('undoing the changes, newest first, passes through every earlier state, and the index follows', async () => {
  const path = fc.constantFrom('a', 'b', 'c', 'd/a', 'd/b', 'e/d/a');
  const text = fc.string({ unit: fc.constantFrom('cat ', 'dog ', '\n', '😀', '😁'), maxLength: 6 });
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('write', 'append'), path, text),
    fc.tuple(fc.constant('move'), path, path),
    fc.tuple(fc.constant('move'), fc.constantFrom('d', 'e'), fc.constantFrom('f', 'g/h')),
    fc.tuple(fc.constant('delete'), path),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
      const { db, store } = scratchStore();
      const notes = () => db.prepare("SELECT path, text FROM notes WHERE type = 'file' ORDER BY path").all();
      const earlier = new Map();
      for (const [verb, ...rest] of steps) {
        const state = notes();
        try {
          store[verb](CAUSE, ...rest);
        } catch (error) {
          expect(['ENOENT', 'EEXIST']).toContain(error.code);
          expect(notes()).toEqual(state);
        }
        const [latest] = changesOf(store);
        if (latest && !earlier.has(latest.id)) earlier.set(latest.id, state);
      }
      for (const change of changesOf(store)) {
        // A folder that was made on the way to a note stays, and may stand where a moved folder was.
        if (change.type === 'directory' && store.entries.at(change.from_path)) return;
        await takeBack(store, change);
        expect(notes()).toEqual(earlier.get(change.id));
        expect(store.index.count('cat')).toBe(notes().filter((note) => note.text.includes('cat')).length);
      }
      expect(store.entries.totals().bytes).toBe(0);
    }),
    { numRuns: 150 },
  );
});

test('1,000 appends to a large note do not store 1,000 copies, in the history or the index', () => {
  const large = Array.from({ length: 1000 }, (_, n) => `Line ${n} of a long diary, word${n * 7}\n`).join('');
  const { db, store } = scratchStore({ diary: large });
  for (let n = 0; n < 1000; n++) store.append(CAUSE, 'diary', `Added ${n}\n`);

  expect(db.serialize().length).toBeLessThan(30 * large.length);
  const firstAppend = changesOf(store).at(-2);
  expect(store.history.textsAround(firstAppend, store.entries.text(firstAppend.note_id))).toEqual({
    before: large,
    after: `${large}Added 0\n`,
  });
});

test('a full store refuses more, changes nothing, and takes more after a delete', () => {
  const { store } = scratchStore({ a: '12345', b: '' }, { memoryEntries: 2, memoryBytes: 8 });
  expect(() => store.write(CAUSE, 'c', '')).toThrow('memoryFull');
  expect(() => store.append(CAUSE, 'a', '6789')).toThrow('memoryFull');
  expect(changesOf(store)).toHaveLength(2);
  store.delete(CAUSE, 'a');
  expect(store.write(CAUSE, 'c', '12345678').size).toBe(8);
});

test.each([{ historyChanges: 3 }, { historyBytes: 45 }])(
  'past %j the oldest changes are forgotten',
  (bounds) => {
    const { store } = scratchStore({}, bounds);
    for (const text of ['aaaa', 'bbbb', 'cccc', 'dddd', 'eeee', 'ffff']) store.write(CAUSE, 'note', text);
    const kept = changesOf(store);
    expect(kept).toHaveLength(3);
    expect(store.history.textsAround(kept[2], 'ffff')).toEqual({ before: 'cccc', after: 'dddd' });
  },
);

test('a name that is not UTF-8 is refused', () => {
  expect(() => scratchStore({ 'caf\udce9.md': 'text' })).toThrow('badNoteName');
});

test('only the most recently used databases stay open, and a closed one is whole', () => {
  const data = new DataFolder(scratchFolder());
  for (const id of 'abc') mkdirSync(data.user(id), { recursive: true });
  const databases = new UserDatabases(data, 2);
  onTestFinished(() => databases.close());

  const [a, b] = [databases.get('a'), databases.get('b').exec('CREATE TABLE kept (x)')];
  expect(databases.get('a')).toBe(a);
  databases.get('c');
  expect([a.open, b.open]).toEqual([true, false]);
  expect(existsSync(`${data.userDatabase('b')}-wal`)).toBe(false);
  expect(databases.get('b').prepare('SELECT * FROM kept').all()).toEqual([]);
  expect(() => databases.get('deleted')).toThrow();
  expect(existsSync(data.user('deleted'))).toBe(false);
});

test("the check before a folder's undo refuses just what its steps would", async () => {
  const path = fc.constantFrom('d', 'd/a', 'd/e', 'd/e/a', 'd/e/b', 'x', 'x/e');
  const step = fc.oneof(
    fc.tuple(fc.constant('write'), path, fc.constantFrom('one', 'a longer one')),
    fc.tuple(fc.constant('move'), path, path).filter(([, from, to]) => !to.startsWith(from)),
    fc.tuple(fc.constant('delete'), path, fc.constant({ recursive: true })),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.boolean(), fc.array(step, { maxLength: 5 }), async (cameBack, steps) => {
      const bounds = { memoryEntries: 7, memoryBytes: 25 };
      const { store } = scratchStore({ 'd/a': 'one', 'd/e/a': 'one', 'd/e/b': 'one' }, bounds);
      store.delete(CAUSE, 'd', { recursive: true });
      let [change] = changesOf(store);
      if (cameBack) change = (await takeBack(store, change)).outermost;
      for (const [verb, ...rest] of steps) codeOf(() => store[verb]({ ...CAUSE, batch: 'later' }, ...rest));

      const options = { force: false, quote: String };
      const all = [change, ...store.history.below(change)].sort((a, b) => b.id - a.id);
      const checked = await rehearse(() => store, all, options).catch((error) => error.code);
      const runAll = () => {
        for (const each of all) stepFor(store, each, options)?.run({ ...CAUSE, undoes: each.id });
      };
      expect(checked).toBe(codeOf(() => store.atomically(runAll)));
      outcomes.add(checked);
    }),
    {
      numRuns: 300,
      examples: [
        [
          false,
          [
            ['write', 'x/e', 'a longer one'],
            ['write', 'x/a', 'a longer one'],
          ],
        ],
        [true, [['write', 'd/x', '']]],
        [true, []],
      ],
    },
  );
  expect(outcomes).toEqual(new Set([undefined, 'conflict', 'memoryFull']));
});

function codeOf(work) {
  try {
    work();
  } catch (error) {
    return error.code ?? expect.unreachable(error);
  }
}
