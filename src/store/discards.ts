import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import type { Database } from './database.ts';

interface Discard {
  id: string;
  kind: 'user' | 'folder' | 'project';
  name: string;
  deleted_at: string;
}

/**
 * Moves the data of deleted users, folders and projects to the trash. Only what was marked ever moves: a folder
 * that the database does not know may belong to a newer copy of that database.
 */
export class Discards {
  readonly #db: Database;
  readonly #data: DataFolder;

  constructor(db: Database, data: DataFolder) {
    this.#db = db;
    this.#data = data;
  }

  /** Call this in the transaction that deletes it. */
  mark(kind: Discard['kind'], { id, name }: Pick<Discard, 'id' | 'name'>): void {
    this.#db
      .prepare('INSERT INTO discards VALUES (?, ?, ?, ?)')
      .run(id, kind, name, new Date().toISOString());
  }

  /** Call this once nothing uses its folder. With no ids, it finishes all that a crash cut short. */
  finish(ids?: string[]): void {
    for (const { id, ...note } of this.#db.prepare<[], Discard>('SELECT * FROM discards').all()) {
      if (ids && !ids.includes(id)) continue;
      const folder = note.kind === 'user' ? this.#data.user(id) : this.#data.space(id);
      setAside(this.#data, folder, note);
      this.#db.prepare('DELETE FROM discards WHERE id = ?').run(id);
    }
  }
}

/** Moves a user's, a folder's or a project's data to the trash, if there is any. */
export function setAside(data: DataFolder, folder: string, note: Omit<Discard, 'id'>): void {
  if (!existsSync(folder)) return;
  mkdirSync(data.trash, { recursive: true });
  writeFileSync(join(folder, 'deleted.json'), `${JSON.stringify(note)}\n`);
  const place = join(data.trash, `${note.kind}-${basename(folder)}`);
  // What was restored from a backup has its old id, and can be deleted again.
  if (existsSync(place)) renameSync(place, `${place}-${Date.now()}`);
  renameSync(folder, place);
}
