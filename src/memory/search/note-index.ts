import { KIB } from '../../core/limits.ts';
import type { Database } from '../../store/database.ts';
import { AT_OR_BELOW_PATH } from '../entries.ts';
import { indexed, nameOf } from './words.ts';

export interface Candidate {
  path: string;
  text: string;
}

/** A word in a note's path counts as much as this many in its text. */
export const NAME_WEIGHT = 3;

/** What is indexed in one go, while other requests wait. */
const SLICE = { notes: 200, characters: 256 * KIB };

/** A store's full-text index. It holds words only; the text stays in the table of notes. */
export class NoteIndex {
  readonly #sql;

  constructor(db: Database) {
    this.#sql = {
      mark: db.prepare(
        `INSERT OR IGNORE INTO note_backlog SELECT id FROM notes WHERE ${AT_OR_BELOW_PATH} AND type = 'file'`,
      ),
      backlog: db.prepare<[], number>(`SELECT id FROM note_backlog ORDER BY id LIMIT ${SLICE.notes}`).pluck(),
      unmark: db.prepare('DELETE FROM note_backlog WHERE id <= ?'),
      note: db.prepare<[number], Candidate>('SELECT path, text FROM notes WHERE id = ?'),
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

  /** Says that the notes at or below a path have changed, or are about to be deleted. */
  mark(path: string): void {
    this.#sql.mark.run({ path });
  }

  isBehind(): boolean {
    return this.#sql.backlog.get() !== undefined;
  }

  /** Indexes a slice of what was marked. In one run and by rising id, or FTS5 writes a segment for each note. */
  advance(): void {
    let [characters, last] = [0, 0];
    for (const id of this.#sql.backlog.all()) {
      const note = this.#sql.note.get(id);
      if (note) this.#sql.put.run(id, indexed(nameOf(note.path)), indexed(note.text));
      else this.#sql.remove.run(id);
      last = id;
      characters += note?.text.length ?? 0;
      if (characters >= SLICE.characters) break;
    }
    this.#sql.unmark.run(last);
  }

  best(expression: string, limit: number): Candidate[] {
    return this.#sql.best.all(expression, limit);
  }

  count(expression: string): number {
    return this.#sql.count.get(expression) ?? 0;
  }
}
