import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { DAY_MS, timestamp } from '../core/time.ts';
import type { Database } from '../store/database.ts';
import { BY_HASH, findByToken, type Hashed, hashOf, newToken } from './tokens.ts';

export interface SignIn {
  id: string;
  /** By a password, as a device that an admin paired, or by an app's link. */
  kind: 'password' | 'device' | 'app';
  name: string;
  address: string;
  created_at: string;
  expires_at: string;
}

type Held = Pick<SignIn, 'id' | 'kind' | 'expires_at'> & { userId: string };

/** The key whose link began a sign-in. The sign-in ends with it. */
export type Sponsor = { id: string; expiresAt: string | null };

/** The table of browsers that are signed in. Who may get in is decided in logins.ts. */
export class SignIns {
  readonly #db: Database;
  readonly #byHash;

  constructor(db: Database) {
    this.#db = db;
    this.#byHash = db.prepare<[Buffer], Hashed<Held>>(
      `SELECT hash, id, kind, user_id AS userId, expires_at FROM sign_ins WHERE ${BY_HASH}`,
    );
  }

  /** True for an active account with a password or a live paired device. */
  canSignIn(userId: string): boolean {
    const found = this.#db
      .prepare(
        `SELECT 1 FROM users u WHERE id = ? AND active AND (password_hash IS NOT NULL OR EXISTS
           (SELECT 1 FROM sign_ins WHERE user_id = u.id AND kind = 'device' AND expires_at > ?))`,
      )
      .get(userId, timestamp());
    return found !== undefined;
  }

  /** Past the limit the oldest goes, so that forgotten browsers never keep a person out. */
  start(
    userId: string,
    { kind, name, address }: Pick<SignIn, 'kind' | 'name' | 'address'>,
    sponsor?: Sponsor,
  ): SignIn & { token: string } {
    const token = newToken();
    const latest = timestamp(LIMITS.signInDays * DAY_MS);
    const expires_at = sponsor?.expiresAt && sponsor.expiresAt < latest ? sponsor.expiresAt : latest;
    const made = { id: newId(), kind, name, address, created_at: timestamp(), expires_at };
    this.#db.transaction(() => {
      this.#db
        .prepare(
          `DELETE FROM sign_ins WHERE expires_at <= ? OR id IN
             (SELECT id FROM sign_ins WHERE user_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
        )
        .run(made.created_at, userId, LIMITS.signInsPerUser - 1);
      this.#db
        .prepare(
          `INSERT INTO sign_ins VALUES (@id, @hash, @userId, @kind, @name, @address, @created_at, @expires_at,
             (SELECT id FROM api_keys WHERE id = @keyId))`,
        )
        .run({ ...made, userId, hash: hashOf(token), keyId: sponsor?.id ?? null });
    })();
    return { ...made, token };
  }

  lookUp(token: string): Held | undefined {
    const held = findByToken(token, (start) => this.#byHash.all(start));
    return held && held.expires_at > timestamp() ? held : undefined;
  }

  list(userId: string): SignIn[] {
    return this.#db
      .prepare<[string, string], SignIn>(
        `SELECT id, kind, name, address, created_at, expires_at FROM sign_ins
         WHERE user_id = ? AND expires_at > ? ORDER BY rowid DESC`,
      )
      .all(userId, timestamp());
  }

  ownerOf(id: string): string | undefined {
    return this.#db.prepare<[string], string>('SELECT user_id FROM sign_ins WHERE id = ?').pluck().get(id);
  }

  end(id: string): void {
    this.#db.prepare('DELETE FROM sign_ins WHERE id = ?').run(id);
  }

  /** Gives how many ended. A device that was approved and has not come back yet loses its turn, as do links and codes. */
  endAll(userId: string, except?: string): number {
    this.#db.prepare('DELETE FROM pairings WHERE approved_for = ?').run(userId);
    this.#db.prepare('DELETE FROM app_passes WHERE user_id = ?').run(userId);
    return this.#db.prepare('DELETE FROM sign_ins WHERE user_id = ? AND id IS NOT ?').run(userId, except)
      .changes;
  }
}
