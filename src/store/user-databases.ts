import type { DataFolder } from '../core/data-folder.ts';
import { LIMITS } from '../core/limits.ts';
import { type Database, openDatabase } from './database.ts';
import { USER_MIGRATIONS } from './user-schema.ts';

/** Each user's own database, opened on first use. Only the most recently used stay open. */
export class UserDatabases {
  readonly #data: DataFolder;
  readonly #most: number;
  /** Least recently used first. */
  readonly #open = new Map<string, Database>();

  constructor(data: DataFolder, most: number = LIMITS.openUserDatabases) {
    this.#data = data;
    this.#most = most;
  }

  /** Never keep the result across an `await`: another user's request may close it. */
  get(userId: string): Database {
    const db = this.#open.get(userId) ?? openDatabase(this.#data.userDatabase(userId), USER_MIGRATIONS);
    this.#open.delete(userId);
    this.#open.set(userId, db);
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size > this.#most) this.release(oldest);
    return db;
  }

  /** Closing folds the write-ahead log in, so the one file is whole and can be moved. */
  release(userId: string): void {
    this.#open.get(userId)?.close();
    this.#open.delete(userId);
  }

  close(): void {
    for (const userId of this.#open.keys()) this.release(userId);
  }
}
