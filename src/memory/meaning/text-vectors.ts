import { LIMITS } from '../../core/limits.ts';
import type { Database } from '../../store/database.ts';
import { fingerprint } from './vectors.ts';

/** Vectors of texts that have no row of their own, such as skills' descriptions. The oldest make room. */
export class TextVectors {
  readonly #db: Database;
  readonly #model: string;

  constructor(db: Database, model: string) {
    this.#db = db;
    this.#model = model;
  }

  get(texts: string[]): (Buffer | undefined)[] {
    const select = this.#db
      .prepare<[string], Buffer>('SELECT vector FROM text_vectors WHERE fingerprint = ?')
      .pluck();
    return texts.map((text) => select.get(fingerprint(this.#model, text)));
  }

  put(texts: string[], vectors: Buffer[]): void {
    const insert = this.#db.prepare('INSERT OR IGNORE INTO text_vectors (fingerprint, vector) VALUES (?, ?)');
    this.#db.transaction(() => {
      for (const [at, text] of texts.entries()) insert.run(fingerprint(this.#model, text), vectors[at]);
      this.#db
        .prepare('DELETE FROM text_vectors WHERE id <= (SELECT max(id) FROM text_vectors) - ?')
        .run(LIMITS.cachedTextVectors);
    })();
  }
}
