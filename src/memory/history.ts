import type { Database } from '../store/database.ts';
import { applyDelta, applyDeltas, type Delta } from './delta.ts';
import { AT_OR_BELOW_PATH, BELOW_PATH, type Entry } from './entries.ts';

export type Action = 'create' | 'write' | 'append' | 'move' | 'delete';

/** Who makes a change, and as part of what. */
export interface Cause {
  author_id: string;
  /** For when the account is gone. */
  author_name: string;
  /** The same for all the changes of one operation, such as deleting a folder. */
  batch: string;
  undoes: number | null;
}

export interface Change extends Cause {
  id: number;
  note_id: number;
  type: Entry['type'];
  action: Action;
  path: string;
  from_path: string | null;
  changed_ms: number;
}

const COLUMNS =
  'id, note_id, type, action, path, from_path, author_id, author_name, batch, undoes, changed_ms';
const NEWEST_FIRST = 'id < @before ORDER BY id DESC LIMIT @limit';

interface Page {
  before: number;
  limit: number;
}

/**
 * The record of changes. Each holds the delta from the text after it back to the text before, so only the
 * present text is stored whole, and the oldest changes can be forgotten without touching the rest.
 */
export class History {
  readonly #sql;

  constructor(db: Database) {
    const select = `SELECT ${COLUMNS} FROM note_changes`;
    this.#sql = {
      insert: db.prepare(`INSERT INTO note_changes VALUES (NULL, @note_id, @type, @action, @path, @from_path,
        @author_id, @author_name, @batch, @undoes, @changed_ms, @delta)`),
      // A folder after its content, so that an undo, which goes backwards, makes it first.
      insertDeletes: db.prepare(`INSERT INTO note_changes SELECT NULL, id, type, 'delete', path, NULL,
        @author_id, @author_name, @batch, @undoes, @changed_ms, json_array(json_array(0, 0, text))
        FROM notes WHERE ${AT_OR_BELOW_PATH} ORDER BY path DESC`),
      byId: db.prepare<[number], Change>(`${select} WHERE id = ?`),
      all: db.prepare<Page, Change>(`${select} WHERE ${NEWEST_FIRST}`),
      about: db.prepare<Page & { path: string }, Change>(`${select} WHERE id IN (
          SELECT id FROM note_changes WHERE ${AT_OR_BELOW_PATH}
          UNION ALL SELECT id FROM note_changes WHERE from_path >= @path AND from_path < @path || '0'
            AND (from_path = @path OR from_path > @path || '/')
          UNION ALL SELECT id FROM note_changes WHERE note_id = (SELECT id FROM notes WHERE path = @path)
        ) AND ${NEWEST_FIRST}`),
      below: db.prepare<Change, Change>(
        `${select} WHERE batch = @batch AND action = @action AND ${BELOW_PATH}`,
      ),
      firstDeleted: db
        .prepare<Change, number>(
          `SELECT id FROM note_changes WHERE batch = @batch AND action = 'delete' AND ${BELOW_PATH}
            ORDER BY path DESC LIMIT 1`,
        )
        .pluck(),
      undoOf: db.prepare<[number], Change>(`${select} WHERE undoes = ? ORDER BY id DESC LIMIT 1`),
      delta: db.prepare<[number], string>('SELECT delta FROM note_changes WHERE id = ?').pluck(),
      laterDeltas: db
        .prepare<Change, string>(
          'SELECT delta FROM note_changes WHERE note_id = @note_id AND id > @id ORDER BY id DESC',
        )
        .pluck(),
      isOver: db.prepare('SELECT 1 FROM note_totals WHERE changes > ? OR change_bytes > ?'),
      forgetOldest: db.prepare('DELETE FROM note_changes WHERE id = (SELECT min(id) FROM note_changes)'),
    };
  }

  record(cause: Cause, action: Action, entry: Entry, more: { delta?: Delta; from?: string } = {}): void {
    this.#sql.insert.run({
      ...cause,
      note_id: entry.id,
      type: entry.type,
      action,
      path: entry.path,
      from_path: more.from ?? null,
      changed_ms: Date.now(),
      // JSON escapes the half of a surrogate pair that a splice may hold.
      delta: JSON.stringify(more.delta ?? []),
    });
  }

  /** For all that is at or below a path, while it is still there. */
  recordDeletes(cause: Cause, path: string): void {
    this.#sql.insertDeletes.run({ ...cause, path, changed_ms: Date.now() });
  }

  byId(id: number): Change | undefined {
    return this.#sql.byId.get(id);
  }

  /** What happened at or below a path, and to the note that is there now under its earlier names. */
  about(path: string, page: Page): Change[] {
    return path === '' ? this.#sql.all.all(page) : this.#sql.about.all({ ...page, path });
  }

  /** What was made or deleted together with a folder. */
  below(change: Change): Change[] {
    return this.#sql.below.all(change);
  }

  undoOf(id: number): Change | undefined {
    return this.#sql.undoOf.get(id);
  }

  /** An undo can be undone in turn, which makes the first change stand again. */
  isUndone(id: number): boolean {
    let undone = false;
    for (let undo = this.undoOf(id); undo; undo = this.undoOf(undo.id)) undone = !undone;
    return undone;
  }

  /** Whether a deleted folder has come back without the entry that its undo reaches last. */
  isPartlyUndone(change: Change): boolean {
    const undo = change.action === 'delete' && this.undoOf(change.id);
    if (!undo || this.undoOf(undo.id)) return false;
    const last = this.#sql.firstDeleted.get(change);
    return last !== undefined && (this.undoOf(last)?.id ?? 0) < undo.id;
  }

  /** The note's text on both sides of a change, worked back from what it is now. */
  textsAround(change: Change, current: string): { before: string; after: string } {
    const after = applyDeltas(current, parsed(this.#sql.laterDeltas.iterate(change)));
    const delta = this.#sql.delta.get(change.id);
    if (delta === undefined) throw new Error('The change has been forgotten.');
    return { before: applyDelta(after, JSON.parse(delta)), after };
  }

  forgetBeyond(changes: number, bytes: number): void {
    while (this.#sql.isOver.get(changes, bytes) && this.#sql.forgetOldest.run().changes > 0);
  }
}

function* parsed(deltas: Iterable<string>): Generator<Delta> {
  for (const delta of deltas) yield JSON.parse(delta);
}
