import type { ConnectorDefinition } from '../connectors/definition.ts';
import type { ConnectorStatus } from '../connectors/status.ts';
import type { ConnectorEvent } from '../http/routes/connectors.ts';
import type { ConnectorData } from '../tools/connectors/result.ts';
import type { ToolResult } from '../tools/tool.ts';
import type { Watching } from './packages.ts';
import { path, type Transport } from './transport.ts';

export function connectorsApi(http: Transport) {
  const get = (name: string) => http.json<ConnectorStatus>('GET', path`/v1/connectors/${name}`);
  return {
    connectors: {
      list: () => http.json<{ connectors: ConnectorStatus[] }>('GET', '/v1/connectors'),
      get,
      set: (name: string, json: ConnectorDefinition) =>
        http.json<ConnectorStatus>('PUT', path`/v1/connectors/${name}`, { json }),
      delete: (name: string) => http.json<{ name: string }>('DELETE', path`/v1/connectors/${name}`),
      /** Always as events, since an install can take longer than fetch waits for a silent reply. */
      async turnOn(name: string, { signal, onProgress }: Watching = {}): Promise<ConnectorStatus> {
        const options = { signal, headers: { accept: 'application/x-ndjson' } };
        for await (const event of http.events<ConnectorEvent>(
          path`/v1/connectors/${name}/on`,
          'done',
          options,
        )) {
          if (event.type === 'progress') onProgress?.(event.message);
        }
        return get(name);
      },
      turnOff: (name: string) => http.json<ConnectorStatus>('POST', path`/v1/connectors/${name}/off`),
      /** `tool` is the whole name, such as `github__create_issue`. */
      call: (tool: string, json: object = {}, { signal }: Pick<Watching, 'signal'> = {}) =>
        http.json<ToolResult<ConnectorData>>('POST', path`/v1/tools/${tool}`, { json, signal }),
    },
  };
}
