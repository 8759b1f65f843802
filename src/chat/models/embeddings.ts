import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { clip } from '../../core/clip.ts';
import { digest } from '../../core/digest.ts';
import { BerthError } from '../../core/errors.ts';
import type { Embedder, EmbedOptions } from '../../memory/meaning/embedder.ts';
import { faultOf, waitAfter } from './faults.ts';
import { type Endpoint, type Model, tokenCount, told } from './model.ts';
import { type Models, requireEmbedding } from './models.ts';
import type { Providers } from './providers.ts';
import { requestJson } from './request-json.ts';
import type { UsageLedger } from './usage.ts';

const MOST_DIMENSIONS = 8192;
const SHORTEST_CUT = 100;

const replySchema = z.object({
  data: z.array(
    z.object({ index: told(z.int()), embedding: z.array(z.number()).min(1).max(MOST_DIMENSIONS) }),
  ),
  usage: told(z.object({ prompt_tokens: tokenCount })),
});

/** Turns texts into vectors, and counts the tokens. */
export class Embeddings {
  readonly #providers: Providers;
  readonly #models: Models;
  readonly #ledger: UsageLedger;

  constructor(providers: Providers, models: Models, ledger: UsageLedger) {
    this.#providers = providers;
    this.#models = models;
    this.#ledger = ledger;
  }

  /** The default embeddings model, if there is one. */
  current(): Embedder | undefined {
    const model = this.#models.defaultFor('embeddings');
    if (!model) return undefined;
    return {
      key: digest({ address: this.#providers.get(model.provider).base_url, name: model.name }),
      embed: (texts, options) => this.embed(model, texts, options),
    };
  }

  async embed(model: Model, texts: string[], options: EmbedOptions): Promise<number[][]> {
    const endpoint = this.#providers.endpoint(model.provider);
    requireEmbedding(endpoint);
    for (let tries = 1; ; tries++) {
      try {
        return await this.#request(endpoint, model, texts, options);
      } catch (cause) {
        options.signal.throwIfAborted();
        const fault = faultOf(cause, endpoint);
        const wait = waitAfter(tries, fault);
        if (wait === undefined || !options.patient) return this.#salvage(model, texts, options, fault.error);
        await sleep(wait, undefined, { signal: options.signal });
      }
    }
  }

  /** One text that the model cannot take must not hold up all those behind it. */
  async #salvage(
    model: Model,
    texts: string[],
    options: EmbedOptions,
    error: BerthError,
  ): Promise<number[][]> {
    const [first = ''] = texts;
    const overflows = error.code === 'context_overflow';
    if (overflows && texts.length === 1 && first.length > SHORTEST_CUT)
      return this.embed(model, [clip(first, first.length >> 1)], options);
    if (!options.patient || !(overflows || error.details?.reason === 'refused')) throw error;
    // This throws if the fault is the model's, and not the text's.
    await this.embed(model, ['A test.'], { ...options, patient: false });
    if (texts.length === 1) return [[]];
    const vectors = [];
    for (const text of texts) vectors.push(...(await this.embed(model, [text], options)));
    return vectors;
  }

  async #request(
    endpoint: Endpoint,
    model: Model,
    input: string[],
    { userId, signal }: EmbedOptions,
  ): Promise<number[][]> {
    const json = { model: model.name, input, encoding_format: 'float' };
    const { data, usage } = await requestJson(endpoint, 'embeddings', replySchema, { json, signal });
    const tokens = { input_tokens: usage?.prompt_tokens ?? 0, cached_tokens: 0, output_tokens: 0 };
    if (userId) this.#ledger.add(userId, model.id, tokens);
    const vectors = data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
    if (vectors.length !== input.length || vectors.some(({ length }) => length !== vectors[0]?.length))
      throw new BerthError('model_failed', `${model.id} did not give one vector of one size for each text.`);
    return vectors;
  }
}
