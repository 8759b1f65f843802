import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import type { z } from 'zod';
import { withDeadline } from '../../core/deadline.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Asker } from './asker.ts';
import { diagnose, type ModelProblem } from './diagnose.ts';
import type { Embeddings } from './embeddings.ts';
import { faultOf } from './faults.ts';
import { findModel, listModels, type ModelListing } from './listing.ts';
import {
  type AvailableModel,
  contextWarning,
  DEFAULT_CONTEXT,
  type Model,
  type trialSchema,
} from './model.ts';
import type { Providers } from './providers.ts';

export interface ModelVerdict {
  ok: boolean;
  problem: ModelProblem | null;
  /** Null unless it is a model for chat that answered. */
  calls_tools: boolean | null;
  /** Of an embeddings model's vectors. */
  dimensions: number | null;
  /** What the provider says of it, now that it is loaded. */
  listed: AvailableModel | null;
  warnings: string[];
}

type Trial = z.output<typeof trialSchema>;

const TOOL: LanguageModelV3FunctionTool = {
  type: 'function',
  name: 'report_ready',
  description: 'Report that you are ready.',
  inputSchema: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
};

/** Asks a provider what it has, and tries a model, added or not. */
export class Tester {
  readonly #providers: Providers;
  readonly #asker: Asker;
  readonly #embeddings: Embeddings;

  constructor(providers: Providers, asker: Asker, embeddings: Embeddings) {
    this.#providers = providers;
    this.#asker = asker;
    this.#embeddings = embeddings;
  }

  async list(provider: string, caller: AbortSignal): Promise<ModelListing> {
    const endpoint = this.#providers.endpoint(provider);
    const seconds = LIMITS.modelListSeconds;
    const outcome = await within(seconds, caller, (signal) =>
      listModels(endpoint, signal).catch((cause) =>
        diagnose(faultOf(cause, endpoint).error, endpoint, signal),
      ),
    );
    if (outcome && 'models' in outcome) return outcome;
    const { cause, message } = outcome ?? tooSlow(provider, seconds);
    throw new BerthError('model_failed', message, { details: { cause } });
  }

  /** A model that fails is a verdict, and no error. */
  async test(
    provider: string,
    trial: Trial & { id?: string },
    userId: string | undefined,
    caller: AbortSignal,
  ): Promise<ModelVerdict> {
    const endpoint = this.#providers.endpoint(provider);
    const { name, id = name, purpose, context_tokens = DEFAULT_CONTEXT, max_output_tokens = null } = trial;
    const model: Model = {
      id,
      provider,
      name,
      purpose,
      context_tokens,
      max_output_tokens,
      default: false,
      takes: [],
    };
    const seconds = LIMITS.modelTestSeconds;
    const outcome = await within(seconds, caller, (signal) =>
      this.#try(model, userId, signal).catch((cause) =>
        diagnose(faultOf(cause, endpoint).error, endpoint, signal, name),
      ),
    );
    if (!outcome || 'cause' in outcome) {
      const problem = outcome ?? tooSlow(name, seconds);
      return { ok: false, problem, calls_tools: null, dimensions: null, listed: null, warnings: [] };
    }
    const listing = await within(LIMITS.modelListSeconds, caller, (signal) =>
      listModels(endpoint, signal, name).catch(() => undefined),
    );
    const listed = findModel(listing?.models ?? [], name) ?? null;
    return {
      ok: true,
      problem: null,
      ...outcome,
      listed,
      warnings: warningsOf(trial, listed, outcome.calls_tools),
    };
  }

  async #try(
    model: Model,
    userId: string | undefined,
    signal: AbortSignal,
  ): Promise<Pick<ModelVerdict, 'calls_tools' | 'dimensions'>> {
    if (model.purpose === 'embeddings') {
      const [vector] = await this.#embeddings.embed(model, ['A test.', 'Another.'], { userId, signal });
      return { calls_tools: null, dimensions: vector?.length ?? null };
    }
    const tools = model.purpose === 'chat' ? [TOOL] : undefined;
    const text = tools ? `Call the tool ${TOOL.name} with the word "ready".` : 'Say "ready".';
    const { parts } = await this.#asker.ask(model, {
      prompt: [
        { role: 'system', content: 'This is a test of the connection.' },
        { role: 'user', content: [{ type: 'text', text }] },
      ],
      tools,
      userId,
      signal,
    });
    const called = parts.some((part) => part.type === 'call' && part.name === TOOL.name);
    return { calls_tools: tools ? called : null, dimensions: null };
  }
}

function warningsOf(
  { purpose, context_tokens: set }: Trial,
  listed: AvailableModel | null,
  callsTools: boolean | null,
): string[] {
  if (purpose === 'embeddings') return [];
  const real = listed?.context_tokens;
  return [
    callsTools === false &&
      'It answered, but did not call the tool, so it may be unable to use files or commands.',
    purpose === 'chat' && (listed?.warning ?? contextWarning(set ?? null)),
    set &&
      real &&
      set > real &&
      `Its context is set to ${set} tokens, but the server gives it ${real}. Add it again.`,
    !set &&
      !real &&
      `The server does not tell its context. Berth assumes ${DEFAULT_CONTEXT} tokens unless you set it.`,
  ].filter((warning) => typeof warning === 'string');
}

function tooSlow(name: string, seconds: number): ModelProblem {
  return {
    cause: 'too_slow',
    message: `${name} did not finish within ${seconds} seconds. It may still be loading; try again.`,
  };
}

/** Undefined if the time ran out. */
function within<T>(
  seconds: number,
  caller: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  return withDeadline(seconds, caller, async (signal) => {
    const result = await work(signal);
    caller.throwIfAborted();
    return signal.aborted ? undefined : result;
  });
}
