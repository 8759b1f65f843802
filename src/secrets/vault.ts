import { BerthError, hasCode } from '../core/errors.ts';
import { KIB, LIMITS } from '../core/limits.ts';
import type { Database } from '../store/database.ts';
import type { Sealer } from './sealer.ts';
import type { Secret, Sensitive } from './secret.ts';

/** One user's values, opened. A change makes a new one, so it can key a cache of what is derived from it. */
export interface Holdings {
  all: Secret[];
  variables: Record<string, string>;
  sensitive: Sensitive[];
  /** The names of those that do not open. They can be set again or deleted. */
  damaged: string[];
}

/** The table of variables and secrets. A grant is sealed with its value, so neither can be edited alone. */
export class Vault {
  readonly #db: Database;
  readonly #sealer: Sealer;
  readonly #opened = new Map<string, Holdings>();

  constructor(db: Database, sealer: Sealer) {
    this.#db = db;
    this.#sealer = sealer;
  }

  of(userId: string): Holdings {
    const holdings = this.#opened.get(userId) ?? this.#open(userId);
    this.#opened.set(userId, holdings);
    return holdings;
  }

  save(userId: string, secret: Secret): void {
    const all = [...this.of(userId).all.filter(({ name }) => name !== secret.name), secret];
    const bytes = all.reduce((sum, { value }) => sum + Buffer.byteLength(value), 0);
    if (all.length > LIMITS.secretsPerUser || bytes > LIMITS.secretBytesPerUser) {
      throw new BerthError(
        'too_large',
        `One person may have ${LIMITS.secretsPerUser} variables and secrets, of ${LIMITS.secretBytesPerUser / KIB} KiB in all. Delete one first.`,
      );
    }
    const sealed = this.#sealer.seal(JSON.stringify(secret), ['secrets', userId, secret.name]);
    this.#db.prepare('INSERT OR REPLACE INTO secrets VALUES (?, ?, ?)').run(userId, secret.name, sealed);
    this.release(userId);
  }

  delete(userId: string, name: string): boolean {
    const { changes } = this.#db
      .prepare('DELETE FROM secrets WHERE user_id = ? AND name = ?')
      .run(userId, name);
    this.release(userId);
    return changes > 0;
  }

  release(userId: string): void {
    this.#opened.delete(userId);
  }

  #open(userId: string): Holdings {
    const rows = this.#db
      .prepare<[string], { name: string; sealed: string }>(
        'SELECT name, sealed FROM secrets WHERE user_id = ? ORDER BY name',
      )
      .all(userId);
    const all: Secret[] = [];
    const damaged: string[] = [];
    for (const { name, sealed } of rows) {
      try {
        all.push(JSON.parse(this.#sealer.open(sealed, ['secrets', userId, name]).toString()));
      } catch (error) {
        if (!hasCode(error, 'verification_failed')) throw error;
        damaged.push(name);
      }
    }
    const plain = all.filter(({ kind }) => kind === 'variable');
    return {
      all,
      variables: Object.fromEntries(plain.map(({ name, value }) => [name, value])),
      sensitive: all.filter((secret) => secret.kind === 'sensitive'),
      damaged,
    };
  }
}
