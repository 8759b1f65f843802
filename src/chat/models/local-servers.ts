import PQueue from 'p-queue';
import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { type AvailableModel, contextWarning, type Endpoint, tokenCount, told } from './model.ts';
import { requestJson } from './request-json.ts';

// These two list only the context that a model was trained for, or none. The one that counts is a setting of
// the server's, which its own API tells. Where that does not answer, the details stay unknown.

const loadedSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: tokenCount })),
});
const shownSchema = z.object({ parameters: told(z.string()), capabilities: told(z.array(z.string())) });
const propsSchema = z.object({
  default_generation_settings: told(z.object({ n_ctx: tokenCount })),
  modalities: told(z.object({ vision: told(z.boolean()), audio: told(z.boolean()) })),
});

const OLLAMA_FIX = 'Start Ollama with OLLAMA_CONTEXT_LENGTH=32768, and add the model again.';
const OLLAMA_UNKNOWN =
  'Ollama tells its context once the model is loaded, as a test does. It is often 4,096 tokens, which is too few.';

export async function askOllama(
  endpoint: Endpoint,
  models: AvailableModel[],
  signal: AbortSignal,
): Promise<void> {
  const loaded = await requestJson(endpoint, '../api/ps', loadedSchema, { signal }).catch(() => undefined);
  if (!loaded) return;
  await new PQueue({ concurrency: 4 }).addAll(
    models.slice(0, LIMITS.detailedModels).map((model) => async () => {
      const request = { json: { model: model.name }, signal };
      const shown = await requestJson(endpoint, '../api/show', shownSchema, request).catch(() => undefined);
      const set = tokenCount.parse(Number(/^num_ctx\s+(\d+)/m.exec(shown?.parameters ?? '')?.[1]));
      const context = loaded.models.find(({ name }) => name === model.name)?.context_length ?? set ?? null;
      model.context_tokens = context;
      if (shown?.capabilities) {
        model.purpose = shown.capabilities.includes('embedding') ? 'embeddings' : 'chat';
        model.takes = shown.capabilities.includes('vision') ? ['image'] : [];
        model.calls_tools = shown.capabilities.includes('tools');
      }
      const fix = set ? 'Raise num_ctx in its Modelfile, and add the model again.' : OLLAMA_FIX;
      if (model.purpose === 'chat') model.warning = context ? contextWarning(context, fix) : OLLAMA_UNKNOWN;
    }),
  );
}

export async function askLlamaCpp(
  endpoint: Endpoint,
  models: AvailableModel[],
  signal: AbortSignal,
): Promise<void> {
  const path = endpoint.base_url.endsWith('/v1') ? '../props' : 'props';
  const props = await requestJson(endpoint, path, propsSchema, { signal }).catch(() => undefined);
  const { default_generation_settings: settings, modalities } = props ?? {};
  for (const model of models) {
    model.context_tokens = settings?.n_ctx ?? null;
    if (modalities)
      model.takes = (['image', 'audio'] as const).filter(
        (kind) => modalities[kind === 'image' ? 'vision' : kind],
      );
    if (model.purpose === 'chat')
      model.warning = contextWarning(
        model.context_tokens,
        'Start llama-server with -c 32768, and add the model again.',
      );
  }
}
