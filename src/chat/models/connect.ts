import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Endpoint, Model } from './model.ts';
import { signed } from './signatures.ts';

export interface Connection {
  language: LanguageModelV3;
  /** What every request to this model carries. */
  options: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'providerOptions' | 'includeRawChunks'>;
}

/** The name under which the OpenAI-compatible provider files what it wants sent back. */
export const COMPATIBLE = 'compatible';
export const CACHE_MARKER = { anthropic: { cacheControl: { type: 'ephemeral' } } };
export const NO_REASONING = { providerOptions: { [COMPATIBLE]: { reasoningEffort: 'none' } } };

type Body = Record<string, unknown>;

const ANTHROPIC_OUTPUT_TOKENS = 16_000;
/** As OpenRouter names it. */
const ROUTED_GEMINI = /^~?google\/gemini/;

/** The providers are loaded on first use, since many boxes never chat. */
export async function connect(
  { kind, base_url: baseURL, key, fetch }: Endpoint,
  model: Model,
): Promise<Connection> {
  const maxOutputTokens = model.max_output_tokens ?? undefined;
  if (kind === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return {
      // With no key at all, the SDK would send the one in the daemon's environment.
      language: createAnthropic({ baseURL, apiKey: key ?? '', fetch })(model.name),
      options: {
        // Its API demands a limit, and counts it against the context.
        maxOutputTokens: maxOutputTokens ?? Math.min(ANTHROPIC_OUTPUT_TOKENS, model.context_tokens >> 2),
        // On the request, the marker follows the last message, so no message has to change.
        providerOptions: CACHE_MARKER,
      },
    };
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const settings = {
    name: COMPATIBLE,
    baseURL,
    apiKey: key,
    includeUsage: true,
    fetch,
    transformRequestBody: (body: Body) => inDialect(baseURL, body),
  };
  return {
    language: createOpenAICompatible(settings)(model.name),
    options: { maxOutputTokens, includeRawChunks: ROUTED_GEMINI.test(model.name) },
  };
}

/** Where OpenAI-compatible servers differ. */
export function inDialect(address: string, body: Body): Body {
  const { hostname } = new URL(address);
  const model = String(body.model);
  if (ROUTED_GEMINI.test(model)) return { ...body, messages: (body.messages as Body[]).map(signed) };
  // OpenRouter caches Anthropic's models only when asked to.
  if (/(^|\.)openrouter\.ai$/.test(hostname))
    return /^~?anthropic\//.test(model) ? { ...body, cache_control: { type: 'ephemeral' } } : body;
  // These refuse a request that gives a model its thoughts back as `reasoning_content`.
  if (hostname === 'api.cerebras.ai') return withThoughtsAs('reasoning', body);
  if (/^api\.groq\.com$|(^|\.)mistral\.ai$/.test(hostname)) return withThoughtsAs(undefined, body);
  // OpenAI's reasoning models refuse the old name, also behind a gateway, and other servers ignore the new one.
  if (!/(^|\.)(api\.openai|openai\.azure)\.com$/.test(hostname) && !/^(o\d|gpt-[5-9])/.test(model))
    return body;
  const { max_tokens, ...rest } = body;
  return { ...rest, max_completion_tokens: max_tokens };
}

function withThoughtsAs(field: string | undefined, body: Body): Body {
  const messages = (body.messages as Body[]).map(({ reasoning_content: thoughts, ...message }) =>
    field && thoughts ? { ...message, [field]: thoughts } : message,
  );
  return { ...body, messages };
}
