import type { Database } from '../../store/database.ts';
import { indexed, nameOf } from './words.ts';

export interface Candidate {
  path: string;
  text: string;
}

/** A word in a note's path counts as much as this many in its text. */
export const NAME_WEIGHT = 3;

/** A store's full-text index. It holds words only; the text stays in the table of notes. */
export class NoteIndex {
  readonly #sql;

  constructor(db: Database) {
    this.#sql = {
      put: db.prepare('INSERT OR REPLACE INTO note_index (rowid, name, body) VALUES (?, ?, ?)'),
      remove: db.prepare('DELETE FROM note_index WHERE rowid = ?'),
      // Limited before the join, so that only the winners' text is read.
      best: db.prepare<[string, number], Candidate>(`
        SELECT path, text FROM (
          SELECT rowid AS id FROM note_index WHERE note_index MATCH ?
          ORDER BY bm25(note_index, ${NAME_WEIGHT}, 1) LIMIT +?
        ) CROSS JOIN notes USING (id)`),
      count: db.prepare<[string], number>('SELECT count(*) FROM note_index WHERE note_index MATCH ?').pluck(),
    };
  }

  put({ id, path }: { id: number; path: string }, text: string): void {
    this.#sql.put.run(id, indexed(nameOf(path)), indexed(text));
  }

  remove(id: number): void {
    this.#sql.remove.run(id);
  }

  best(expression: string, limit: number): Candidate[] {
    return this.#sql.best.all(expression, limit);
  }

  count(expression: string): number {
    return this.#sql.count.get(expression) ?? 0;
  }
}
