import type { Binary, BinaryChange } from '../secrets/binaries.ts';
import type { Grant, NewSecret, SecretSummary } from '../secrets/secret.ts';
import { path, type Transport } from './transport.ts';

export function secretsApi(http: Transport) {
  return {
    secrets: {
      list: () => http.json<{ secrets: SecretSummary[] }>('GET', '/v1/secrets'),
      set: (name: string, json: NewSecret) =>
        http.json<SecretSummary>('PUT', path`/v1/secrets/${name}`, { json }),
      /** Each list that is given replaces the one there was. */
      grant: (name: string, json: Partial<Grant>) =>
        http.json<SecretSummary>('PATCH', path`/v1/secrets/${name}`, { json }),
      reveal: (name: string) =>
        http.json<{ name: string; value: string }>('POST', path`/v1/secrets/${name}/reveal`),
      delete: (name: string) => http.json<{ name: string }>('DELETE', path`/v1/secrets/${name}`),
      rotateKey: () => http.json<{ key_id: string }>('POST', '/v1/master-key/rotate'),

      binaries: {
        list: () => http.json<{ binaries: Binary[] }>('GET', '/v1/secret-binaries'),
        set: (name: string, json: BinaryChange) =>
          http.json<Binary>('PUT', path`/v1/secret-binaries/${name}`, { json }),
        delete: (name: string) => http.json<{ name: string }>('DELETE', path`/v1/secret-binaries/${name}`),
      },
    },
  };
}
