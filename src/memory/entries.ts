import { newId } from '../core/ids.ts';
import type { Database } from '../store/database.ts';

/** A note or a folder. A path is names joined by slashes; the root is '' and has no entry. */
export interface Entry {
  id: number;
  path: string;
  type: 'file' | 'directory';
  size: number;
  modified_ms: number;
  version: string;
}

const COLUMNS = 'id, path, type, size, modified_ms, version';

/** A range and not LIKE, so that it uses the index and a name stays data. '0' follows '/'. */
export const BELOW_PATH = "(path > @path || '/' AND path < @path || '0')";
export const AT_OR_BELOW_PATH = `(path = @path OR ${BELOW_PATH})`;

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The table of notes and folders. What may be done to it, and what follows, is in store.ts. */
export class Entries {
  readonly #sql;

  constructor(db: Database) {
    this.#sql = {
      at: db.prepare<[string], Entry>(`SELECT ${COLUMNS} FROM notes WHERE path = ?`),
      byId: db.prepare<[number], Entry>(`SELECT ${COLUMNS} FROM notes WHERE id = ?`),
      text: db.prepare<[number], string>('SELECT text FROM notes WHERE id = ?').pluck(),
      inside: db.prepare<[string], Pick<Entry, 'path' | 'type'>>(
        'SELECT path, type FROM notes WHERE folder = ?',
      ),
      below: db.prepare<{ path: string }, string>(`SELECT path FROM notes WHERE ${BELOW_PATH}`).pluck(),
      totals: db.prepare<[], { entries: number; bytes: number }>('SELECT entries, bytes FROM note_totals'),
      insert: db.prepare(
        'INSERT INTO notes VALUES (@id, @path, @folder, @type, @size, @modified_ms, @version, @text)',
      ),
      setText: db.prepare(
        'UPDATE notes SET size = @size, modified_ms = @modified_ms, version = @version, text = @text WHERE id = @id',
      ),
      move: db.prepare(`UPDATE notes SET path = @to || substr(path, length(@path) + 1),
        folder = iif(path = @path, @folder, @to || substr(folder, length(@path) + 1)) WHERE ${AT_OR_BELOW_PATH}`),
      delete: db.prepare(`DELETE FROM notes WHERE ${AT_OR_BELOW_PATH}`),
    };
  }

  at(path: string): Entry | undefined {
    return this.#sql.at.get(path);
  }

  byId(id: number): Entry | undefined {
    return this.#sql.byId.get(id);
  }

  /** The innermost entry on the way to a path, not counting the path itself. */
  above(path: string): Entry | undefined {
    const folder = folderOf(path);
    return folder === '' ? undefined : (this.at(folder) ?? this.above(folder));
  }

  /** Empty for a folder, and for a note that is deleted. */
  text(id: number): string {
    return this.#sql.text.get(id) ?? '';
  }

  inside(folder: string): Pick<Entry, 'path' | 'type'>[] {
    return this.#sql.inside.all(folder);
  }

  isEmpty(folder: string): boolean {
    return !this.#sql.inside.get(folder);
  }

  below(path: string): string[] {
    return this.#sql.below.all({ path });
  }

  totals(): { entries: number; bytes: number } {
    return this.#sql.totals.get() ?? { entries: 0, bytes: 0 };
  }

  /** `id` is given only for an entry that comes back. */
  insert(place: Pick<Entry, 'path' | 'type'> & { id?: number }, text: string, modifiedMs: number): Entry {
    const { id = null, path, type } = place;
    const entry = { path, type, ...stamp(text, modifiedMs) };
    const { lastInsertRowid } = this.#sql.insert.run({ ...entry, id, folder: folderOf(path), text });
    return { ...entry, id: Number(lastInsertRowid) };
  }

  setText(note: Entry, text: string, modifiedMs: number): Entry {
    const changed = { ...note, ...stamp(text, modifiedMs) };
    this.#sql.setText.run({ ...changed, text });
    return changed;
  }

  /** With all that is below it. */
  move(path: string, to: string): void {
    this.#sql.move.run({ path, to, folder: folderOf(to) });
  }

  /** With all that is below it. */
  delete(path: string): void {
    this.#sql.delete.run({ path });
  }
}

function stamp(text: string, modifiedMs: number): Pick<Entry, 'size' | 'modified_ms' | 'version'> {
  return { size: Buffer.byteLength(text), modified_ms: Math.trunc(modifiedMs), version: newId() };
}
