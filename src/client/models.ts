import type { ModelListing } from '../chat/models/listing.ts';
import type {
  Model,
  ModelDefinition,
  Provider,
  ProviderDefinition,
  TrialDefinition,
} from '../chat/models/model.ts';
import type { ModelVerdict } from '../chat/models/tester.ts';
import type { UsageRow } from '../chat/models/usage.ts';
import { path, type Transport } from './transport.ts';

export function modelsApi(http: Transport) {
  return {
    providers: {
      list: () => http.json<{ providers: Provider[] }>('GET', '/v1/providers'),
      set: (name: string, json: ProviderDefinition) =>
        http.json<Provider>('PUT', path`/v1/providers/${name}`, { json }),
      delete: (name: string) => http.json<{ name: string }>('DELETE', path`/v1/providers/${name}`),
      /** What it offers. */
      models: (name: string) => http.json<ModelListing>('GET', path`/v1/providers/${name}/models`),
      /** Asks one of its models, which need not have been added. */
      test: (name: string, json: TrialDefinition) =>
        http.json<ModelVerdict>('POST', path`/v1/providers/${name}/test`, { json }),
    },

    models: {
      list: () => http.json<{ models: Model[] }>('GET', '/v1/chat/models'),
      set: (id: string, json: ModelDefinition) =>
        http.json<Model>('PUT', path`/v1/chat/models/${id}`, { json }),
      delete: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/chat/models/${id}`),
      test: (id: string) => http.json<ModelVerdict>('POST', path`/v1/chat/models/${id}/test`),
    },

    /** Everybody's tokens for an admin, and otherwise the caller's own. */
    usage: (query: { since?: string } = {}) =>
      http.json<{ since: string; usage: UsageRow[] }>('GET', '/v1/usage', { query }),
  };
}
