import type { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { suggest } from '../../core/validate.ts';
import type { Database } from '../../store/database.ts';
import type { Model, modelSchema, Provider, Purpose } from './model.ts';
import type { Providers } from './providers.ts';

interface Row {
  id: string;
  provider: string;
  purpose: Purpose;
  definition: string;
}

const NO_MODEL =
  'Berth has no model yet. An admin adds one under Admin, Models in the web app, or with `berth model add`.';

/** The models that an admin has chosen. */
export class Models {
  readonly #db: Database;
  readonly #providers: Providers;
  readonly #all;

  constructor(db: Database, providers: Providers) {
    this.#db = db;
    this.#providers = providers;
    this.#all = db.prepare<[], Row>('SELECT * FROM models ORDER BY preferred DESC, rowid');
  }

  /** The first of each purpose is its default, so there is one for as long as there is any. */
  list(): Model[] {
    return this.#all.all().map(({ id, provider, purpose, definition }, index, rows) => ({
      id,
      provider,
      purpose,
      default: rows.findIndex((row) => row.purpose === purpose) === index,
      ...JSON.parse(definition),
    }));
  }

  get(id: string): Model {
    const all = this.list();
    const model = all.find((each) => each.id === id);
    if (model) return model;
    const known = all.map((each) => each.id);
    const hint = known.length > 0 ? suggest(id, known) : 'none is set up';
    throw new BerthError('not_found', `There is no model ${JSON.stringify(id.slice(0, 128))} (${hint})`);
  }

  defaultFor(purpose: Purpose): Model | undefined {
    return this.list().find((model) => model.purpose === purpose);
  }

  /** A conversation outlives the model that it named, and then has the default. */
  forChat(id: string | null): Model {
    const usable = this.list().filter(({ purpose }) => purpose === 'chat');
    const model = usable.find((each) => each.id === id) ?? usable[0];
    if (!model) throw new BerthError('no_model', NO_MODEL);
    return model;
  }

  put(id: string, given: z.output<typeof modelSchema>): Model {
    const { provider, purpose, default: preferred, name = id, ...rest } = given;
    const server = this.#providers.get(provider);
    if (purpose === 'embeddings') requireEmbedding(server);
    if (this.list().filter((model) => model.id !== id).length >= LIMITS.models)
      throw new BerthError('conflict', `There are ${LIMITS.models} models. Remove one first.`);
    this.#db.transaction(() => {
      if (preferred) this.#db.prepare('UPDATE models SET preferred = 0 WHERE purpose = ?').run(purpose);
      this.#db
        .prepare(
          `INSERT INTO models VALUES (@id, @provider, @purpose, ifnull(@preferred, 0), @definition)
           ON CONFLICT DO UPDATE SET provider = @provider, purpose = @purpose, definition = @definition,
             preferred = ifnull(@preferred, preferred AND purpose = @purpose)`,
        )
        .run({
          id,
          provider,
          purpose,
          preferred: preferred === undefined ? null : Number(preferred),
          definition: JSON.stringify({ name, ...rest }),
        });
    })();
    return this.get(id);
  }

  delete(id: string): void {
    this.get(id);
    this.#db.prepare('DELETE FROM models WHERE id = ?').run(id);
  }
}

export function requireEmbedding({ name, kind }: Pick<Provider, 'name' | 'kind'>): void {
  if (kind === 'anthropic')
    throw new BerthError(
      'invalid_input',
      `The API of ${name} has no embeddings. Use an OpenAI-compatible provider.`,
    );
}
