import { newId } from '../core/ids.ts';
import type { Database } from './database.ts';

/** Single facts about the installation. */
export class Meta {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get(key: string): string | undefined {
    return this.#db.prepare<[string], string>('SELECT value FROM meta WHERE key = ?').pluck().get(key);
  }

  /** Setting it to what it is needs no room on the disk. */
  set(key: string, value: string): string {
    if (this.get(key) === value) return value;
    this.#db.prepare('INSERT OR REPLACE INTO meta VALUES (?, ?)').run(key, value);
    return value;
  }

  /** Tells this installation's containers from all others on the same engine. */
  installationId(): string {
    return this.get('installation') ?? this.set('installation', newId(8));
  }
}
