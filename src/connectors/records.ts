import { BerthError, hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { suggest } from '../core/validate.ts';
import type { Sealer } from '../secrets/sealer.ts';
import type { Database } from '../store/database.ts';
import type { Outline, Values } from './definition.ts';
import type { Listing } from './listing.ts';

export interface Connector extends Outline {
  /** Undefined if they no longer open, as after the loss of the master key. */
  values: Values | undefined;
}

export interface LastError {
  at: string;
  message: string;
}

/** What one member has of one connector. It is on while it has a listing. */
export interface Membership {
  listing: (Listing & { revision: string }) | null;
  error: LastError | null;
}

/** The tables of connectors, and of who has turned them on. Each is read once, since every turn lists the tools. */
export class ConnectorRecords {
  readonly #db: Database;
  readonly #sealer: Sealer;
  readonly #members = new Map<string, Map<string, Membership>>();
  #all: Connector[] | undefined;

  constructor(db: Database, sealer: Sealer) {
    this.#db = db;
    this.#sealer = sealer;
  }

  /** By name. */
  all(): Connector[] {
    this.#all ??= this.#db
      .prepare<[], { name: string; outline: string; sealed: string | null }>(
        'SELECT * FROM connectors ORDER BY name',
      )
      .all()
      .map(({ name, outline, sealed }) => ({ ...JSON.parse(outline), values: this.#open(name, sealed) }));
    return this.#all;
  }

  find(name: string): Connector | undefined {
    return this.all().find((each) => each.name === name.toLowerCase());
  }

  get(name: string): Connector {
    const connector = this.find(name);
    if (connector) return connector;
    const known = this.all().map((each) => each.name);
    const hint = known.length > 0 ? suggest(name, known) : 'an admin adds one with `berth connector set`';
    throw new BerthError('not_found', `There is no connector ${JSON.stringify(name.slice(0, 64))} (${hint})`);
  }

  save(outline: Outline, values: Values): void {
    const { name } = outline;
    if (!this.find(name) && this.all().length >= LIMITS.connectors)
      throw new BerthError(
        'too_large',
        `There are ${LIMITS.connectors} connectors already. Delete one first.`,
      );
    // One with nothing to hide must not depend on the master key.
    const hides = values.url !== undefined || outline.keys.length > 0;
    const sealed = hides ? this.#sealer.seal(JSON.stringify(values), ['connectors', name]) : null;
    this.#db
      .prepare(
        `INSERT INTO connectors VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET outline = excluded.outline, sealed = excluded.sealed`,
      )
      .run(name, JSON.stringify(outline), sealed);
    this.#all = undefined;
  }

  delete(name: string): void {
    this.#db.prepare('DELETE FROM connectors WHERE name = ?').run(name);
    this.#all = undefined;
    this.#members.clear();
  }

  membership(userId: string, name: string): Membership {
    return this.#of(userId).get(name) ?? { listing: null, error: null };
  }

  /** Does nothing if the user or the connector has gone meanwhile. */
  update(userId: string, name: string, change: Partial<Membership>): void {
    const { listing, error } = { ...this.membership(userId, name), ...change };
    const { changes } = this.#db
      .prepare(
        `INSERT OR REPLACE INTO connector_members
         SELECT id, name, ?, ? FROM users, connectors WHERE id = ? AND name = ?`,
      )
      .run(listing && JSON.stringify(listing), error && JSON.stringify(error), userId, name);
    if (changes > 0) this.#of(userId).set(name, { listing, error });
  }

  release(userId: string): void {
    this.#members.delete(userId);
  }

  #of(userId: string): Map<string, Membership> {
    const known = this.#members.get(userId);
    if (known) return known;
    const rows = this.#db
      .prepare<[string], { connector: string; listing: string | null; error: string | null }>(
        'SELECT connector, listing, error FROM connector_members WHERE user_id = ?',
      )
      .all(userId);
    const read = new Map<string, Membership>();
    for (const { connector, listing, error } of rows)
      read.set(connector, { listing: JSON.parse(listing ?? 'null'), error: JSON.parse(error ?? 'null') });
    this.#members.set(userId, read);
    return read;
  }

  #open(name: string, sealed: string | null): Values | undefined {
    try {
      return sealed ? JSON.parse(this.#sealer.open(sealed, ['connectors', name]).toString()) : { pairs: {} };
    } catch (error) {
      if (hasCode(error, 'verification_failed')) return undefined;
      throw error;
    }
  }
}
