import PQueue from 'p-queue';
import { clip } from '../../core/clip.ts';
import { withDeadline } from '../../core/deadline.ts';
import { BerthError, publicError, withoutQuotes } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Log } from '../../core/log.ts';
import type { UserDatabases } from '../../store/user-databases.ts';
import type { NoteStores, Scope } from '../stores.ts';
import type { CurrentEmbedder, Embedder } from './embedder.ts';
import { TextVectors } from './text-vectors.ts';
import { pack, similarity } from './vectors.ts';

interface Parts {
  embedder: CurrentEmbedder;
  notes: NoteStores;
  databases: UserDatabases;
  /** Opening the database of a deleted user would make it anew. */
  exists(userId: string): boolean;
  log: Log;
}

/** A query with its vector. */
export interface Probe {
  userId: string;
  embedder: Embedder;
  /** With the vector's size, since a server may put another model behind the same name. */
  model: string;
  vector: Buffer;
}

/** Does one batch, and says whether more may be left. */
type Step = () => Promise<boolean>;

const LATE = Symbol('late');
const BEHIND = 'Search by meaning is still indexing, so some may be found only by their words.';

/** What search by meaning needs from the model. A search starts the indexing, which goes on behind it. */
export class Meaning {
  readonly #parts: Parts;
  readonly #closing = new AbortController();
  readonly #batches = new PQueue({ concurrency: LIMITS.concurrentEmbeddings });
  /** Each ends with a notice if it failed. */
  readonly #jobs = new Map<string, Promise<string | undefined>>();
  /** Models that owe the answer to a query for which nobody waits any more. */
  readonly #overdue = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Nothing without a model, and a notice if it fails. */
  async probe(userId: string, query: string): Promise<{ probe?: Probe; notice?: string }> {
    const embedder = this.#parts.embedder();
    if (!embedder || !query.trim()) return {};
    const slow = { notice: 'Searched by words alone: the embeddings model is slow to answer.' };
    if (this.#overdue.has(embedder.key)) return slow;
    try {
      // Not hung up on when it is late: Ollama would stop loading the model, and so be late every time.
      const asking = this.#embed(embedder, [clip(query, LIMITS.passageBytes)], userId, false);
      const answer = await orLate(asking, LIMITS.queryEmbeddingSeconds);
      if (answer === LATE) {
        this.#overdue.add(embedder.key);
        void Promise.allSettled([asking]).then(() => this.#overdue.delete(embedder.key));
        return slow;
      }
      const [vector = Buffer.alloc(0)] = answer;
      return { probe: { userId, embedder, vector, model: `${embedder.key}:${vector.length}` } };
    } catch (error) {
      return { notice: `Searched by words alone: ${this.#explain(error)}` };
    }
  }

  /** Gives a notice unless the store's vectors are up to date. */
  async indexNotes(probe: Probe, scope: Scope): Promise<string | undefined> {
    const { userId, model } = probe;
    const vectors = () => this.#parts.notes.get(scope, this.#present(userId)).vectors;
    vectors().adopt(model);
    if (!vectors().isBehind()) return undefined;
    return this.#run(`notes ${scope === 'shared' ? '' : userId}`, probe, async () => {
      const batch = vectors().next(model);
      const missing = batch.flatMap(({ passages }) => passages).filter(({ vector }) => !vector);
      const made = await this.#embed(
        probe.embedder,
        missing.map(({ text }) => text),
        userId,
        true,
      );
      for (const [at, passage] of missing.entries()) passage.vector = made[at];
      vectors().save(model, batch);
      return batch.length > 0;
    });
  }

  /** How close each text is, or 0 while it has no vector. They are cached in the user's own database. */
  async rate(probe: Probe, texts: string[]): Promise<{ scores: number[]; notice?: string }> {
    const { userId, model } = probe;
    const cache = () => new TextVectors(this.#parts.databases.get(this.#present(userId)), model);
    let vectors = cache().get(texts);
    const missing = [...new Set(texts.filter((_, at) => !vectors[at]))];
    let notice: string | undefined;
    if (missing.length > 0) {
      notice = await this.#run(`texts ${userId}`, probe, async () => {
        const batch = missing.splice(0, LIMITS.embeddingBatch);
        const made = await this.#embed(probe.embedder, batch, userId, true);
        cache().put(batch, made);
        return missing.length > 0;
      });
      vectors = cache().get(texts);
      if (vectors.includes(undefined)) notice ??= BEHIND;
    }
    return { scores: vectors.map((vector) => (vector ? similarity(probe.vector, vector) : 0)), notice };
  }

  close(): void {
    this.#closing.abort();
  }

  /** Starts the job unless it runs, and waits a moment for it. */
  async #run(name: string, { embedder, model }: Probe, step: Step): Promise<string | undefined> {
    const key = `${name} ${model}`;
    const job = this.#jobs.get(key) ?? this.#work(embedder, step).finally(() => this.#jobs.delete(key));
    this.#jobs.set(key, job);
    const outcome = await orLate(job, LIMITS.indexWaitSeconds);
    return outcome === LATE ? BEHIND : outcome;
  }

  async #work({ key }: Embedder, step: Step): Promise<string | undefined> {
    // Nothing more goes to a model once an admin has removed it.
    const wanted = (): boolean => !this.#closing.signal.aborted && this.#parts.embedder()?.key === key;
    try {
      // Each batch queues anew, so that one large store does not keep the others waiting.
      while (await this.#batches.add(async () => wanted() && step())) await new Promise(setImmediate);
      return undefined;
    } catch (error) {
      return `Some were searched by words alone: ${this.#explain(error)}`;
    }
  }

  async #embed(embedder: Embedder, texts: string[], userId: string, patient: boolean): Promise<Buffer[]> {
    if (texts.length === 0) return [];
    const vectors = await withDeadline(
      LIMITS.embeddingSeconds,
      this.#closing.signal,
      (signal) => embedder.embed(texts, { userId, signal, patient }),
      () => new BerthError('model_failed', 'the embeddings model did not answer.'),
    );
    return vectors.map(pack);
  }

  #present(userId: string): string {
    this.#closing.signal.throwIfAborted();
    if (!this.#parts.exists(userId)) throw new BerthError('cancelled', 'the account is gone.');
    return userId;
  }

  #explain(failure: unknown): string {
    if (!this.#closing.signal.aborted)
      this.#parts.log.warn({ cause: withoutQuotes(failure) }, 'search by meaning failed');
    return publicError(failure).message;
  }
}

function orLate<T>(work: Promise<T>, seconds: number): Promise<T | typeof LATE> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, seconds * 1000, LATE);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
