import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { askLlamaCpp, askOllama } from './local-servers.ts';
import {
  type AvailableModel,
  contextWarning,
  type Endpoint,
  MEDIA_KINDS,
  tokenCount,
  told,
} from './model.ts';
import { requestJson } from './request-json.ts';

export interface ModelListing {
  models: AvailableModel[];
  truncated: boolean;
}

const words = told(z.array(z.string()));
const support = told(z.object({ supported: z.boolean() }));

const entrySchema = z.object({
  id: z.string().min(1).max(256),
  owned_by: told(z.string()),
  // OpenRouter
  context_length: tokenCount,
  architecture: told(z.object({ input_modalities: words })),
  supported_parameters: words,
  // vLLM, Groq
  max_model_len: tokenCount,
  context_window: tokenCount,
  // Anthropic, then Mistral
  max_input_tokens: tokenCount,
  max_context_length: tokenCount,
  capabilities: told(
    z.object({
      image_input: support,
      pdf_input: support,
      vision: told(z.boolean()),
      function_calling: told(z.boolean()),
    }),
  ),
});
type Entry = z.output<typeof entrySchema>;

const pageSchema = z.preprocess(
  // Together sends the bare list.
  (page) => (Array.isArray(page) ? { data: page } : page),
  z.object({
    // Null is what Ollama says before the first pull.
    data: z.array(told(entrySchema)).nullable(),
    has_more: told(z.boolean()),
    last_id: told(z.string()),
  }),
);

const MOST_PAGES = 20;

/** What a provider offers. With `only`, a local server is asked for the details of that model alone. */
export async function listModels(
  endpoint: Endpoint,
  signal: AbortSignal,
  only?: string,
): Promise<ModelListing> {
  const { entries, truncated } = await entriesOf(endpoint, signal);
  const models = entries.map((entry) => described(entry, endpoint));
  const wanted = only === undefined ? models : [findModel(models, only) ?? []].flat();
  if (entries[0]?.owned_by === 'llamacpp') {
    // With several it is a router, where asking about a model would load it.
    if (models.length === 1) await askLlamaCpp(endpoint, models, signal);
  } else if (endpoint.kind === 'openai' && models.every((model) => model.context_tokens === null))
    await askOllama(endpoint, wanted, signal);
  for (const model of models)
    if (model.purpose === 'chat') model.warning ??= contextWarning(model.context_tokens);
  return { models, truncated };
}

/** Ollama lists a model with its tag and Gemini with a prefix, and both take it without. */
export function findModel(models: AvailableModel[], name: string): AvailableModel | undefined {
  const longer = [`${name}:latest`, `models/${name}`];
  return models.find((model) => model.name === name) ?? models.find((model) => longer.includes(model.name));
}

async function entriesOf(
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<{ entries: Entry[]; truncated: boolean }> {
  const found = new Map<string, Entry>();
  const paged = endpoint.kind === 'anthropic';
  let query: string | undefined = paged ? '?limit=1000' : '';
  for (
    let pages = 0;
    query !== undefined && pages < MOST_PAGES && found.size <= LIMITS.listedModels;
    pages++
  ) {
    const page: z.output<typeof pageSchema> = await requestJson(endpoint, `models${query}`, pageSchema, {
      signal,
    });
    for (const entry of page.data ?? []) if (entry) found.set(entry.id, entry);
    const after = paged && page.has_more && page.last_id;
    query = after ? `?limit=1000&after_id=${encodeURIComponent(after)}` : undefined;
  }
  return {
    entries: [...found.values()].slice(0, LIMITS.listedModels),
    truncated: query !== undefined || found.size > LIMITS.listedModels,
  };
}

function described(entry: Entry, { kind }: Endpoint): AvailableModel {
  const { id: name, architecture, capabilities, supported_parameters } = entry;
  const sees = capabilities?.image_input?.supported ?? capabilities?.vision;
  const inputs =
    sees === undefined
      ? architecture?.input_modalities?.map((input) => (input === 'file' ? 'pdf' : input))
      : [sees && 'image', capabilities?.pdf_input?.supported && 'pdf'];
  return {
    name,
    purpose: /embed/i.test(name) ? 'embeddings' : 'chat',
    context_tokens:
      entry.context_length ??
      entry.max_model_len ??
      entry.context_window ??
      entry.max_input_tokens ??
      entry.max_context_length ??
      null,
    takes: inputs ? MEDIA_KINDS.filter((media) => inputs.includes(media)) : null,
    calls_tools:
      kind === 'anthropic' ||
      (supported_parameters?.includes('tools') ?? capabilities?.function_calling ?? null),
    warning: null,
  };
}
