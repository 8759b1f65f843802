import type { Provider } from '../chat/models/model.ts';

/** `name` is a good name for the provider, and `kind` and `base_url` go to `providers.set`. */
export interface ProviderPreset extends Omit<Provider, 'has_key'> {
  label: string;
  needs_key: boolean;
}

export const PROVIDER_PRESETS: readonly ProviderPreset[] = [
  {
    name: 'ollama',
    label: 'Ollama',
    kind: 'openai',
    base_url: 'http://127.0.0.1:11434/v1',
    needs_key: false,
  },
  {
    name: 'llama.cpp',
    label: 'llama.cpp',
    kind: 'openai',
    base_url: 'http://127.0.0.1:8080/v1',
    needs_key: false,
  },
  {
    name: 'openrouter',
    label: 'OpenRouter',
    kind: 'openai',
    base_url: 'https://openrouter.ai/api/v1',
    needs_key: true,
  },
  { name: 'openai', label: 'OpenAI', kind: 'openai', base_url: 'https://api.openai.com/v1', needs_key: true },
  {
    name: 'anthropic',
    label: 'Anthropic',
    kind: 'anthropic',
    base_url: 'https://api.anthropic.com/v1',
    needs_key: true,
  },
];
