import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Endpoint, Model } from './model.ts';

export interface Connection {
  language: LanguageModelV3;
  /** What every request to this model carries. */
  options: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'providerOptions'>;
}

/** The name under which the OpenAI-compatible provider files what it wants sent back. */
export const COMPATIBLE = 'compatible';
export const CACHE_MARKER = { anthropic: { cacheControl: { type: 'ephemeral' } } };

const ANTHROPIC_OUTPUT_TOKENS = 16_000;

/** A redirect would take a key in `x-api-key` along to another host. */
export const fetchInPlace: typeof fetch = (input, init) => fetch(input, { ...init, redirect: 'error' });

/** The providers are loaded on first use, since many boxes never chat. */
export async function connect({ kind, base_url: baseURL, key }: Endpoint, model: Model): Promise<Connection> {
  const maxOutputTokens = model.max_output_tokens ?? undefined;
  if (kind === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return {
      // With no key at all, the SDK would send the one in the daemon's environment.
      language: createAnthropic({ baseURL, apiKey: key ?? '', fetch: fetchInPlace })(model.name),
      options: {
        // Its API demands a limit, and counts it against the context.
        maxOutputTokens: maxOutputTokens ?? Math.min(ANTHROPIC_OUTPUT_TOKENS, model.context_tokens >> 2),
        // On the request, the marker follows the last message, so no message has to change.
        providerOptions: CACHE_MARKER,
      },
    };
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const settings = { name: COMPATIBLE, baseURL, apiKey: key, includeUsage: true, fetch: fetchInPlace };
  return { language: createOpenAICompatible(settings)(model.name), options: { maxOutputTokens } };
}
