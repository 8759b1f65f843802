import { LIMITS } from '../core/limits.ts';
import { MINUTE_MS, timestamp } from '../core/time.ts';
import type { Database } from '../store/database.ts';
import { BY_HASH, findByToken, type Hashed, hashOf } from './tokens.ts';

export interface Pass {
  app: string;
  userId: string;
  /** The id of the key or the sign-in that asked for it. It is good only while that is. */
  madeWith: string;
}

/** One kind of short-lived, one-time token. An account has at most one for each app, which bounds the table. */
export class Passes {
  readonly #db: Database;
  readonly #kind: string;

  constructor(db: Database, kind: 'link code' | 'sign-in link') {
    this.#db = db;
    this.#kind = kind;
  }

  /** Gives the time at which it expires. */
  keep(token: string, { app, userId, madeWith }: Pass): string {
    const expiresAt = timestamp(LIMITS.appPassMinutes * MINUTE_MS);
    this.#db
      .prepare('INSERT OR REPLACE INTO app_passes VALUES (?, ?, ?, ?, ?, ?)')
      .run(hashOf(token), this.#kind, app, userId, madeWith, expiresAt);
    return expiresAt;
  }

  find(token: string): Pass | undefined {
    const query = this.#db.prepare<[Buffer, string, string], Hashed<Pass>>(
      `SELECT hash, app, user_id AS userId, made_with AS madeWith FROM app_passes
       WHERE ${BY_HASH} AND kind = ? AND expires_at > ?`,
    );
    return findByToken(token, (start) => query.all(start, this.#kind, timestamp()));
  }

  useUp({ app, userId }: Pass): void {
    this.#db
      .prepare('DELETE FROM app_passes WHERE user_id = ? AND kind = ? AND app = ?')
      .run(userId, this.#kind, app);
  }
}
