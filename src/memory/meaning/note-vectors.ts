import { LIMITS } from '../../core/limits.ts';
import type { Database } from '../../store/database.ts';
import { nameOf } from '../search/words.ts';
import { passagesOf } from './passages.ts';
import { fingerprint, mayBeClose, similarity } from './vectors.ts';

interface Note {
  id: number;
  path: string;
  version: string;
  text: string;
}

/** Some notes that are behind. A passage that has not changed still has its vector. */
export type Batch = (Omit<Note, 'text'> & {
  passages: { text: string; fingerprint: string; vector: Buffer | undefined }[];
})[];

export interface Match {
  id: number;
  path: string;
  part: number;
  score: number;
}

/** What is done in one go, while other requests wait. */
const SLICE = { notes: 64, vectors: 1000 };

/** The vectors of one store's notes, in that store's database. Triggers keep the backlog. */
export class NoteVectors {
  readonly #db: Database;
  readonly #sql;

  constructor(db: Database) {
    this.#db = db;
    this.#sql = {
      model: db.prepare<[], string>('SELECT key FROM note_vector_model').pluck(),
      next: db.prepare<[], Note>(
        `SELECT id, path, version, text FROM note_vector_backlog CROSS JOIN notes USING (id) LIMIT ${SLICE.notes}`,
      ),
      isBehind: db.prepare('SELECT 1 FROM note_vector_backlog LIMIT 1'),
      known: db
        .prepare<[number, string], Buffer>(
          'SELECT vector FROM note_vectors WHERE note_id = ? AND fingerprint = ?',
        )
        .pluck(),
      unchanged: db.prepare('SELECT 1 FROM notes WHERE id = ? AND path = ? AND version = ?'),
      clear: db.prepare('DELETE FROM note_vectors WHERE note_id = ?'),
      put: db.prepare('INSERT INTO note_vectors (note_id, part, fingerprint, vector) VALUES (?, ?, ?, ?)'),
      done: db.prepare('DELETE FROM note_vector_backlog WHERE id = ?'),
      slice: db
        .prepare<[number], [row: number, id: number, part: number, vector: Buffer]>(
          `SELECT id, note_id, part, vector FROM note_vectors WHERE id > ? ORDER BY id LIMIT ${SLICE.vectors}`,
        )
        .raw(),
      // The vectors of a note in the backlog are of its old text, or of another model.
      current: db
        .prepare<[number], string>(
          'SELECT path FROM notes WHERE id = ? AND id NOT IN (SELECT id FROM note_vector_backlog)',
        )
        .pluck(),
    };
  }

  /** Under a new model, every note is behind. */
  adopt(model: string): void {
    if (this.#sql.model.get() === model) return;
    this.#db.transaction(() => {
      this.#db.exec(`DELETE FROM note_vector_model;
        INSERT OR IGNORE INTO note_vector_backlog SELECT id FROM notes WHERE type = 'file'`);
      this.#db.prepare('INSERT INTO note_vector_model VALUES (?)').run(model);
    })();
  }

  isBehind(): boolean {
    return this.#sql.isBehind.get() !== undefined;
  }

  /** Empty once all is done, or another model has taken over. */
  next(model: string): Batch {
    const batch: Batch = [];
    if (this.#sql.model.get() !== model) return batch;
    let missing = 0;
    for (const { text, ...note } of this.#sql.next.iterate()) {
      const title = nameOf(note.path.slice(note.path.lastIndexOf('/') + 1));
      const passages = passagesOf(text).map((passage) => {
        const titled = `${title}\n${passage}`;
        const print = fingerprint(model, titled);
        return { text: titled, fingerprint: print, vector: this.#sql.known.get(note.id, print) };
      });
      missing += passages.filter(({ vector }) => !vector).length;
      if (missing > LIMITS.embeddingBatch && batch.length > 0) break;
      batch.push({ ...note, passages });
    }
    return batch;
  }

  /** A note that has changed meanwhile stays in the backlog. */
  save(model: string, batch: Batch): void {
    if (this.#sql.model.get() !== model) return;
    this.#db.transaction(() => {
      for (const { id, path, version, passages } of batch) {
        if (!this.#sql.unchanged.get(id, path, version)) continue;
        this.#sql.clear.run(id);
        for (const [part, each] of passages.entries())
          this.#sql.put.run(id, part, each.fingerprint, each.vector);
        this.#sql.done.run(id);
      }
    })();
  }

  /** Rates one slice, and gives what beats `least`. `next` is where to go on. */
  scan(query: Buffer, after: number, least: number): { matches: Match[]; next: number | undefined } {
    const rows = this.#sql.slice.all(after);
    const matches: Match[] = [];
    for (const [, id, part, vector] of rows) {
      const score = similarity(query, vector);
      const path = score > least && mayBeClose(score) && this.#sql.current.get(id);
      if (path) matches.push({ id, path, part, score });
    }
    return { matches, next: rows[SLICE.vectors - 1]?.[0] };
  }
}
