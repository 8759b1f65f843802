import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '../core/limits.ts';
import type { Database } from '../store/database.ts';
import { deltaBetween } from './delta.ts';
import { Entries, type Entry, folderOf } from './entries.ts';
import { type Action, type Cause, History } from './history.ts';
import { NoteVectors } from './meaning/note-vectors.ts';
import { Refusal } from './refusal.ts';
import { NoteIndex } from './search/note-index.ts';

export type Bounds = Record<'memoryEntries' | 'memoryBytes' | 'historyChanges' | 'historyBytes', number>;

/** One store of notes. Every change is one transaction over the notes and their history. */
export class NoteStore {
  readonly entries: Entries;
  readonly history: History;
  readonly index: NoteIndex;
  readonly vectors: NoteVectors;
  readonly #db: Database;
  readonly #bounds: Bounds;

  constructor(db: Database, bounds: Bounds = LIMITS) {
    this.#db = db;
    this.#bounds = bounds;
    this.entries = new Entries(db);
    this.history = new History(db);
    this.index = new NoteIndex(db);
    this.vectors = new NoteVectors(db);
  }

  /** Undefined if nothing is there. Refuses a path that leads through a note. */
  find(path: string): Entry | undefined {
    const entry = this.entries.at(path);
    if (!entry && this.entries.above(path)?.type === 'file') throw new Refusal('ENOTDIR');
    return entry;
  }

  get(path: string): Entry {
    const entry = this.find(path);
    if (!entry) throw new Refusal('ENOENT');
    return entry;
  }

  write(cause: Cause, path: string, text: string, modifiedMs = Date.now()): Entry {
    return this.#save(cause, 'write', path, () => text, modifiedMs);
  }

  append(cause: Cause, path: string, text: string): Entry {
    return this.#save(cause, 'append', path, (before) => before + text, Date.now());
  }

  /** With an `id`, it brings back an entry that was deleted, whose history then goes on. */
  create(
    cause: Cause,
    place: Pick<Entry, 'path' | 'type'> & { id?: number },
    text = '',
    modifiedMs = Date.now(),
  ): Entry {
    return this.atomically(() => {
      this.#makeWay(place.path);
      const entry = this.entries.insert(place, text, modifiedMs);
      this.index.mark(entry.path);
      this.history.record(cause, 'create', entry, { delta: deltaBetween(text, '') });
      return entry;
    });
  }

  move(cause: Cause, from: string, to: string): void {
    this.atomically(() => {
      const moved = this.get(from);
      this.#makeWay(to);
      for (const path of this.entries.below(from)) checkPath(to + path.slice(from.length));
      this.entries.move(from, to);
      this.index.mark(to);
      this.history.record(cause, 'move', { ...moved, path: to }, { from });
    });
  }

  delete(cause: Cause, path: string, { recursive = false } = {}): void {
    this.atomically(() => {
      this.get(path);
      if (!recursive && !this.entries.isEmpty(path)) throw new Refusal('ENOTEMPTY');
      this.history.recordDeletes(cause, path);
      this.index.mark(path);
      this.entries.delete(path);
    });
  }

  /**
   * All of `work` or none. Limits are applied at the end, so nothing is forgotten while an undo reads it. One that
   * takes several turns keeps the history whole until its last.
   */
  atomically<T>(work: () => T, { keepsHistory = false } = {}): T {
    if (this.#db.inTransaction) return work();
    const { historyChanges, historyBytes } = this.#bounds;
    return this.#db
      .transaction(() => {
        const result = work();
        this.requireRoom(0, 0);
        if (!keepsHistory) this.history.forgetBeyond(historyChanges, historyBytes);
        this.index.advance();
        return result;
      })
      .immediate();
  }

  requireRoom(moreEntries: number, moreBytes: number): void {
    const { memoryEntries, memoryBytes } = this.#bounds;
    const { entries, bytes } = this.entries.totals();
    if (entries + moreEntries > memoryEntries || bytes + moreBytes > memoryBytes)
      throw new Refusal('memoryFull');
  }

  /** Gives other requests their turn, and then indexes what a large change left over, a slice each turn. */
  async catchUp(): Promise<void> {
    await nextTurn();
    try {
      while (this.index.isBehind()) {
        this.atomically(() => undefined, { keepsHistory: true });
        await nextTurn();
      }
    } catch {
      // The disk is full, or the database was closed. The change stands, and the next one goes on from here.
    }
  }

  #save(cause: Cause, action: Action, path: string, edit: (before: string) => string, time: number): Entry {
    return this.atomically(() => {
      const old = this.find(path);
      if (path === '' || old?.type === 'directory') throw new Refusal('EISDIR');
      const before = old ? this.entries.text(old.id) : '';
      const after = edit(before);
      if (Buffer.byteLength(after) > LIMITS.noteBytes) throw new Refusal('longNote');
      if (!old) return this.create(cause, { path, type: 'file' }, after, time);
      if (after === before) return old;

      const note = this.entries.setText(old, after, time);
      this.index.mark(path);
      this.history.record(cause, action, note, { delta: deltaBetween(after, before) });
      return note;
    });
  }

  /** Checks that a path is free, and makes the folders on the way to it. */
  #makeWay(path: string): void {
    checkPath(path);
    if (path === '' || this.find(path)) throw new Refusal('EEXIST');
    for (let folder = folderOf(path); folder !== '' && !this.entries.at(folder); folder = folderOf(folder)) {
      this.entries.insert({ path: folder, type: 'directory' }, '', Date.now());
    }
  }
}

/** A lone surrogate stands for a byte that is not UTF-8, which SQLite would hand back as another name. */
function checkPath(path: string): void {
  const fits = Buffer.byteLength(path) <= LIMITS.notePathBytes && path.split('/').length <= LIMITS.noteDepth;
  if (!fits || /\p{Surrogate}/u.test(path)) throw new Refusal('badNoteName');
}
