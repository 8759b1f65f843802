import type { Model, ModelDefinition, Provider, ProviderDefinition } from '../chat/models/model.ts';
import type { UsageRow } from '../chat/models/usage.ts';
import { path, type Transport } from './transport.ts';

export function modelsApi(http: Transport) {
  return {
    providers: {
      list: () => http.json<{ providers: Provider[] }>('GET', '/v1/providers'),
      put: (name: string, json: ProviderDefinition) =>
        http.json<Provider>('PUT', path`/v1/providers/${name}`, { json }),
      delete: (name: string) => http.json<{ name: string }>('DELETE', path`/v1/providers/${name}`),
    },

    models: {
      list: () => http.json<{ models: Model[] }>('GET', '/v1/chat/models'),
      put: (id: string, json: ModelDefinition) =>
        http.json<Model>('PUT', path`/v1/chat/models/${id}`, { json }),
      delete: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/chat/models/${id}`),
    },

    /** Everybody's tokens for an admin, and otherwise the caller's own. */
    usage: (query: { since?: string } = {}) =>
      http.json<{ since: string; usage: UsageRow[] }>('GET', '/v1/usage', { query }),
  };
}
