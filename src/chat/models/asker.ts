import { setTimeout as sleep } from 'node:timers/promises';
import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { connect, NO_REASONING } from './connect.ts';
import { faultOf, waitAfter } from './faults.ts';
import type { Model, Provider } from './model.ts';
import type { Providers } from './providers.ts';
import { type OnDelta, type Reply, readReply } from './reply.ts';
import type { UsageLedger } from './usage.ts';

export interface Question extends Pick<LanguageModelV3CallOptions, 'prompt' | 'tools'> {
  /** Whose tokens these are. */
  userId: string | undefined;
  signal: AbortSignal;
  onDelta?: OnDelta;
  /** What was streamed so far is void. Without this, there is one try. */
  onRetry?(reason: string, waitMs: number): void;
}

// From GPT-5.6 on, OpenAI's chat format takes tools only with reasoning off. Other models refuse that setting.
const WANTS_NO_REASONING = /set reasoning_effort to 'none'/;

/** The one way to ask a model. It streams, tries again where that can help, and counts the tokens. */
export class Asker {
  readonly #providers: Providers;
  readonly #ledger: UsageLedger;
  /** The models that have asked for it, by address and name. */
  readonly #withoutReasoning = new Set<string>();

  constructor(providers: Providers, ledger: UsageLedger) {
    this.#providers = providers;
    this.#ledger = ledger;
  }

  async ask(model: Model, question: Question): Promise<Reply> {
    const reply = await this.#persist(model, question);
    if (question.userId) this.#ledger.add(question.userId, model.id, reply.usage);
    return reply;
  }

  formatOf(model: Model): Provider['kind'] {
    return this.#providers.get(model.provider).kind;
  }

  // Not `streamText`, which validates the whole conversation at each call, so that a long one costs several
  // times as much as a short one.
  async #persist(model: Model, { prompt, tools, signal, onDelta, onRetry }: Question): Promise<Reply> {
    const endpoint = this.#providers.endpoint(model.provider);
    const { language, options } = await connect(endpoint, model);
    const which = `${endpoint.base_url} ${model.name}`;
    for (let tries = 1; ; tries++) {
      const off = tools && this.#withoutReasoning.has(which) ? NO_REASONING : undefined;
      // Its own, so that a reply which is given up on is hung up on as well.
      const ending = new AbortController();
      const end = (): void => ending.abort();
      signal.throwIfAborted();
      signal.addEventListener('abort', end);
      try {
        const { stream } = await language.doStream({
          ...options,
          ...off,
          prompt,
          tools,
          abortSignal: ending.signal,
        });
        return await readReply(stream, onDelta);
      } catch (cause) {
        end();
        signal.throwIfAborted();
        const fault = faultOf(cause, endpoint);
        if (tools && !off && WANTS_NO_REASONING.test(fault.error.message)) {
          this.#withoutReasoning.add(which);
          continue;
        }
        const wait = waitAfter(tries, fault);
        if (wait === undefined || !onRetry) throw fault.error;
        onRetry(fault.error.message, wait);
        await sleep(wait, undefined, { signal });
      } finally {
        signal.removeEventListener('abort', end);
      }
    }
  }
}
