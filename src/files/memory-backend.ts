import type { Entry } from '../memory/entries.ts';
import type { Cause } from '../memory/history.ts';
import type { NoteStore } from '../memory/store.ts';
import { MOST_ENCODED_BYTES, noteText } from '../memory/text.ts';
import type { Backend, Bytes, Stat } from './backend.ts';
import { Fault } from './faults.ts';
import { FOLDER_STAT } from './index-backend.ts';

/** A note store as files. `store` is asked at each step, and throws once the request has been ended. */
export function memoryBackend(store: () => NoteStore, cause: () => Cause): Backend {
  /** A store never waits, so without this a run of changes would hold up the whole daemon. */
  async function change<T>(work: (notes: NoteStore) => T): Promise<T> {
    const notes = store();
    const result = work(notes);
    await notes.catchUp();
    return result;
  }

  return {
    async probe(path) {
      const entry = store().find(path.join('/'));
      const stat = path.length === 0 ? FOLDER_STAT : entry && statOf(entry);
      return stat && { depth: path.length, stat };
    },

    async stat(folder, names) {
      const { entries } = store();
      return names
        .map((name) => entries.at([...folder, name].join('/')))
        .map((entry) => entry && statOf(entry));
    },

    async list(path) {
      const folder = path.join('/');
      if (folder !== '' && store().get(folder).type !== 'directory') throw new Fault('ENOTDIR');
      const inside = store().entries.inside(folder);
      return inside.map(({ path, type }) => ({ name: path.slice(path.lastIndexOf('/') + 1), type }));
    },

    async open(path) {
      const note = path.length > 0 ? store().get(path.join('/')) : undefined;
      if (note?.type !== 'file') throw new Fault('EISDIR');
      const bytes = Buffer.from(store().entries.text(note.id));
      return {
        stat: statOf(note),
        async *read(start, end) {
          if (start < Math.min(end, bytes.length)) yield bytes.subarray(start, end);
        },
        close: async () => undefined,
      };
    },

    async write(path, bytes, { expect, like } = {}) {
      const text = noteText(await collect(bytes));
      const place = path.join('/');
      if (expect !== undefined && expect !== (store().find(place)?.version ?? null)) throw new Fault('stale');
      return statOf(await change((notes) => notes.write(cause(), place, text, like?.modifiedMs)));
    },

    append: async (path, bytes) =>
      statOf(await change((notes) => notes.append(cause(), path.join('/'), noteText(bytes)))),

    async makeFolder(path) {
      if (path.length === 0 || store().find(path.join('/'))?.type === 'directory') return;
      await change((notes) => notes.create(cause(), { path: path.join('/'), type: 'directory' }));
    },

    makeLink: () => Promise.reject(new Fault('linkInMemory')),
    rename: (from, to) => change((notes) => notes.move(cause(), from.join('/'), to.join('/'))),
    erase: (path) => change((notes) => notes.delete(cause(), path.join('/'))),
    eraseTree: (path) => change((notes) => notes.delete(cause(), path.join('/'), { recursive: true })),
  };
}

function statOf({ type, size, modified_ms, version }: Entry): Stat {
  return { type, size, modifiedMs: modified_ms, mode: type === 'file' ? 0o644 : 0o755, version };
}

/** Stops as soon as there is too much, so that a huge upload is refused without being held. */
async function collect(bytes: Bytes): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of bytes) {
    pieces.push(piece);
    size += piece.length;
    if (size > MOST_ENCODED_BYTES) break;
  }
  return Buffer.concat(pieces, Math.min(size, MOST_ENCODED_BYTES + 1));
}
