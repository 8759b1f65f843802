import { onTestFinished } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { NoteStore } from '../../src/memory/store.ts';
import { undo } from '../../src/memory/undo.ts';
import { openDatabase } from '../../src/store/database.ts';
import { USER_MIGRATIONS } from '../../src/store/user-schema.ts';

export const CAUSE = { author_id: 'id', author_name: 'ann', batch: 'one', undoes: null };

/** A store with no daemon, holding these notes. */
export function scratchStore(notes = {}, bounds = {}) {
  const db = openDatabase(':memory:', USER_MIGRATIONS);
  onTestFinished(() => void db.close());
  const store = new NoteStore(db, { ...LIMITS, ...bounds });
  for (const [path, text] of Object.entries(notes)) store.write(CAUSE, path, text);
  return { db, store };
}

export const changesOf = (store) => store.history.about('', { before: Infinity, limit: 10_000 });
export const takeBack = (store, change, cause = CAUSE) =>
  undo(() => store, change, { cause, force: false, quote: String });

/** A new user, with short ways to do what these tests do most. */
export async function addWriter(berth) {
  const member = await berth.addUser();
  const call = async (name, input) => (await member.client.tools.call(name, input)).data;
  const history = async (path, more) => (await member.client.memory.history({ path, ...more })).changes;
  return Object.assign(member, {
    call,
    history,
    write: (path, content) => call('write_file', { path, content }),
    read: async (path) =>
      Buffer.from(await (await member.client.files.download(path)).arrayBuffer()).toString(),
    list: async (path) => (await call('list_files', { path, depth: 9 })).entries.map((entry) => entry.path),
    find: async (query, more) =>
      (await call('memory_search', { query, ...more })).hits.map((hit) => hit.path),
    latest: async (path) => (await history(path))[0].id,
    undo: (id, options) => member.client.memory.undo(id, options),
  });
}
