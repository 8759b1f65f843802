import type { Database } from '../store/database.ts';

/** Whom each person refuses new projects from. */
export class Blocks {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  list(userId: string): string[] {
    return this.#db
      .prepare<[string], string>(
        'SELECT username FROM blocks JOIN users ON id = blocked_id WHERE user_id = ? ORDER BY 1',
      )
      .pluck()
      .all(userId);
  }

  has(userId: string, blockedId: string | null): boolean {
    return Boolean(
      this.#db.prepare('SELECT 1 FROM blocks WHERE user_id = ? AND blocked_id = ?').get(userId, blockedId),
    );
  }

  set(userId: string, blockedId: string, blocked: boolean): void {
    const sql = blocked
      ? 'INSERT OR IGNORE INTO blocks VALUES (?, ?)'
      : 'DELETE FROM blocks WHERE user_id = ? AND blocked_id = ?';
    this.#db.prepare(sql).run(userId, blockedId);
  }
}
