import { existsSync, mkdirSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DataFolder } from '../../src/core/data-folder.ts';
import { memoryBackend } from '../../src/files/memory-backend.ts';
import { eraseTree } from '../../src/files/transfer.ts';
import { NoteStores } from '../../src/memory/stores.ts';
import { undo } from '../../src/memory/undo.ts';
import { UserDatabases } from '../../src/store/user-databases.ts';
import { scratchFolder } from '../support/fixtures.ts';
import { CAUSE, scratchStore } from './support.ts';

const changesOf = (store) => store.history.about('', { before: Infinity, limit: 10_000 });
const takeBack = (store, change, cause = CAUSE) =>
  undo(() => store, change, { cause, force: false, quote: String });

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

describe('a large folder', () => {
  const COUNT = 1000;
  function filled(bounds = {}) {
    const notes = Array.from({ length: COUNT }, (_, n) => [`😀old/${n % 7}/${n}`, `"note"\n${n}`]);
    const { db, store } = scratchStore({ ...Object.fromEntries(notes), '😀older': 'stays' }, bounds);
    const backend = memoryBackend(
      () => store,
      () => CAUSE,
    );
    const rows = () => db.prepare('SELECT id, path, folder, text FROM notes ORDER BY id').all();
    return { db, store, backend, rows };
  }

  test('moves at once, and is indexed while other requests go on', async () => {
    const { store, backend } = filled();
    const moving = backend.rename(['😀old'], ['new', 'fresh']);
    expect(store.entries.inside('new/fresh/0')).toHaveLength(143);
    await nextTurn();
    expect(store.index.count('fresh')).toBeLessThan(COUNT);
    await moving;
    expect([store.index.count('fresh'), store.index.count('old')]).toEqual([COUNT, 0]);
  });

  test('is indexed after a stop that came half-way', async () => {
    const { db, store } = filled();
    store.move(CAUSE, '😀old', 'fresh');
    expect(store.index.count('fresh')).toBeLessThan(COUNT);
    const reopened = new NoteStores(db, undefined).get('shared', 'id');
    await expect.poll(() => reopened.index.count('fresh')).toBe(COUNT);
  });

  test('is deleted whole or not at all, and one undo brings it back', async () => {
    const { db, store, backend, rows } = filled();
    const before = rows();
    const erase = () => eraseTree({ backend, segments: ['😀old'], path: '/root/user-memory/😀old' });
    db.exec(`CREATE TRIGGER fails BEFORE DELETE ON notes WHEN old.path LIKE '%/500' BEGIN
      SELECT raise(ABORT, 'half-way'); END`);
    await expect(erase()).rejects.toThrow('half-way');
    expect(rows()).toEqual(before);

    db.exec('DROP TRIGGER fails');
    await erase();
    expect([rows().length, store.index.count('note')]).toEqual([1, 0]);
    await takeBack(store, changesOf(store)[0]);
    expect(rows()).toEqual(before);
  });

  test('comes back while other requests go on, though the history has room for its deletes alone', async () => {
    const { store, rows } = filled({ historyChanges: COUNT + 8 });
    const before = rows();
    store.delete(CAUSE, '😀old', { recursive: true });
    const undoing = takeBack(store, changesOf(store)[0]);
    expect(rows().length).toBeLessThan(COUNT);
    await Promise.all([store.catchUp(), undoing]);
    expect([rows(), changesOf(store).length]).toEqual([before, COUNT + 8]);
  });

  test('is listed as partly undone while a full store keeps the rest out', async () => {
    const { store } = filled({ memoryEntries: COUNT + 9 });
    store.delete(CAUSE, '😀old', { recursive: true });
    const [deletion] = changesOf(store);
    const partly = () => store.history.isPartlyUndone(deletion);
    for (const round of [1, 2]) {
      store.write(CAUSE, 'one too many', 'text');
      expect(partly()).toBe(false);
      await expect(takeBack(store, deletion)).rejects.toThrow();
      expect(partly(), `round ${round}`).toBe(true);
      store.delete(CAUSE, 'one too many');
      await takeBack(store, deletion);
      expect(partly()).toBe(false);
      await takeBack(store, store.history.undoOf(deletion.id), { ...CAUSE, batch: 'two' });
    }
  });

  test('comes back whole at a second undo, if something stopped the first', async () => {
    const { store, rows } = filled();
    const before = rows();
    store.delete(CAUSE, '😀old', { recursive: true });
    const [deletion] = changesOf(store);
    store.write(CAUSE, '😀old/6/6', 'in the way');
    await expect(takeBack(store, deletion)).rejects.toMatchObject({ code: 'conflict' });
    store.delete({ ...CAUSE, batch: 'two' }, '😀old/6/6');
    await takeBack(store, deletion);
    const notes = (all) => all.filter(({ text }) => text);
    expect(notes(rows())).toEqual(notes(before));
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
