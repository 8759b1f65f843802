import type { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { suggest } from '../../core/validate.ts';
import type { Sealer } from '../../secrets/sealer.ts';
import type { Database } from '../../store/database.ts';
import type { Endpoint, Provider, providerSchema } from './model.ts';

type Row = Omit<Provider, 'has_key'> & { sealed_key: string | null };

/** The servers that run models, and their keys. */
export class Providers {
  readonly #db: Database;
  readonly #sealer: Sealer;
  readonly #fetch: typeof fetch;
  readonly #all;

  constructor(db: Database, sealer: Sealer, send: typeof fetch) {
    this.#fetch = send;
    this.#db = db;
    this.#sealer = sealer;
    this.#all = db.prepare<[], Row>('SELECT * FROM providers ORDER BY name');
  }

  list(): Provider[] {
    return this.#all.all().map(shown);
  }

  get(name: string): Provider {
    return shown(this.#row(name));
  }

  endpoint(name: string): Endpoint {
    const { sealed_key, ...provider } = this.#row(name);
    try {
      const key = sealed_key ? String(this.#sealer.open(sealed_key, placeOf(name))) : undefined;
      return { ...provider, key, fetch: this.#fetch };
    } catch (cause) {
      throw new BerthError(
        'model_failed',
        `The stored key of ${name} is damaged. An admin must set it again.`,
        { cause },
      );
    }
  }

  put(name: string, { kind, base_url, key }: z.output<typeof providerSchema>): Provider {
    const all = this.#all.all();
    const before = all.find((row) => row.name === name);
    if (!before && all.length >= LIMITS.providers)
      throw new BerthError('conflict', `There are ${LIMITS.providers} providers. Remove one first.`);
    // Or a new address would be a way to read the stored key.
    const kept =
      before && new URL(before.base_url).origin === new URL(base_url).origin ? before.sealed_key : null;
    this.#db
      .prepare(
        `INSERT INTO providers VALUES (@name, @kind, @base_url, @sealed)
         ON CONFLICT DO UPDATE SET kind = @kind, base_url = @base_url, sealed_key = @sealed`,
      )
      .run({
        name,
        kind,
        base_url,
        sealed: key === undefined ? kept : key && this.#sealer.seal(key, placeOf(name)),
      });
    return this.get(name);
  }

  /** Its models go with it. */
  delete(name: string): void {
    this.#row(name);
    this.#db.prepare('DELETE FROM providers WHERE name = ?').run(name);
  }

  #row(name: string): Row {
    const all = this.#all.all();
    const row = all.find((each) => each.name === name);
    if (row) return row;
    const known = all.map((each) => each.name);
    const hint = known.length > 0 ? suggest(name, known) : 'none is set up';
    throw new BerthError('not_found', `There is no provider ${JSON.stringify(name.slice(0, 64))} (${hint})`);
  }
}

function shown({ sealed_key, ...provider }: Row): Provider {
  return { ...provider, has_key: sealed_key !== null };
}

function placeOf(name: string): string[] {
  return ['providers', name];
}
