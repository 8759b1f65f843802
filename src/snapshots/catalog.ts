import type { Database } from '../store/database.ts';
import type { Snapshot } from './restic/snapshot.ts';

/** The box's own snapshots, so that listing them starts no container. The repository has the last word. */
export class Catalog {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Newest first. */
  of(part: string): Snapshot[] {
    return this.#select('WHERE part = ? ORDER BY taken_at DESC', part);
  }

  all(): Snapshot[] {
    return this.#select('ORDER BY taken_at DESC');
  }

  has(ids: string[]): boolean {
    const known = new Set(this.#db.prepare<[], string>('SELECT id FROM snapshots').pluck().all());
    return known.size === ids.length && ids.every((id) => known.has(id));
  }

  add(snapshot: Snapshot): void {
    const { id, part, taken_at } = snapshot;
    this.#db
      .prepare('INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?)')
      .run(id, part, taken_at, JSON.stringify(snapshot));
  }

  remove(ids: string[]): void {
    this.#db
      .prepare('DELETE FROM snapshots WHERE id IN (SELECT value FROM json_each(?))')
      .run(JSON.stringify(ids));
  }

  replace(snapshots: Snapshot[]): void {
    this.#db.transaction(() => {
      this.#db.exec('DELETE FROM snapshots');
      for (const snapshot of snapshots) this.add(snapshot);
    })();
  }

  #select(rest: string, ...values: string[]): Snapshot[] {
    const query = this.#db.prepare<string[], string>(`SELECT snapshot FROM snapshots ${rest}`).pluck();
    return query.all(...values).map((text) => JSON.parse(text));
  }
}
