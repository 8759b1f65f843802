import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { memoryBackend } from '../../src/files/memory-backend.ts';
import { eraseTree } from '../../src/files/transfer.ts';
import { NoteStores } from '../../src/memory/stores.ts';
import { undo } from '../../src/memory/undo.ts';
import { CAUSE, changesOf, scratchStore, takeBack } from './support.ts';

const LATER = { ...CAUSE, batch: 'later' };
const notesIn = (rows) => rows.filter(({ text }) => text);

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

  test.each([
    ['a note is in the way', {}, '😀old/6/6', 'conflict'],
    ['one entry too few is free', { memoryEntries: COUNT + 9 }, 'more', 'memoryFull'],
    ['too few bytes are free', { memoryBytes: 10_000 }, 'more', 'memoryFull'],
  ])('stays away whole while %s, and a full history forgets none of it', async (_, bounds, path, code) => {
    const { store, rows } = filled({ ...bounds, historyChanges: COUNT + 10 });
    const before = notesIn(rows());
    store.delete(CAUSE, '😀old', { recursive: true });
    const [deletion] = changesOf(store);
    store.write(LATER, path, 'x'.repeat(500));
    const meanwhile = rows();
    await expect(takeBack(store, deletion)).rejects.toMatchObject({ code });
    expect(rows()).toEqual(meanwhile);
    store.delete(LATER, path);
    await takeBack(store, deletion);
    expect(notesIn(rows())).toEqual(before);
  });

  test.each([
    ['😀old/0/0', { can_force: true }],
    ['😀old/later', undefined],
  ])('that has come back loses no note to an undo that %s stands against', async (path, details) => {
    const { store, rows } = filled();
    store.delete(CAUSE, '😀old', { recursive: true });
    const { outermost } = await takeBack(store, changesOf(store)[0]);
    store.write(LATER, path, 'new');
    const before = rows();
    await expect(takeBack(store, outermost)).rejects.toMatchObject({ code: 'conflict', details });
    expect(rows()).toEqual(before);
  });

  test('is undone as one change, in either direction, though each undo is cut short and resumed', async () => {
    const { store, rows } = filled();
    const before = rows();
    store.delete(CAUSE, '😀old', { recursive: true });
    let [change] = changesOf(store);
    for (let round = 0; round < 5; round++) {
      const cause = { ...CAUSE, batch: `cut ${round}` };
      const onProgress = () => expect.unreachable('cut short');
      const options = { cause, force: false, quote: String, onProgress };
      expect(store.history.isPartlyUndone(change)).toBe(false);
      await expect(undo(() => store, change, options)).rejects.toThrow('cut short');
      expect(store.history.isPartlyUndone(change)).toBe(change.action === 'delete');
      const { outermost } = await takeBack(store, change, { ...CAUSE, batch: `rest ${round}` });
      expect([outermost.path, store.history.isPartlyUndone(change)]).toEqual(['😀old', false]);
      expect(rows()).toEqual(round % 2 ? before.slice(-1) : before);
      change = outermost;
    }
  });
});
