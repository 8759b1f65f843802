import type { Memory } from '../files/memory.ts';
import { path, type Transport } from './transport.ts';

type Reply<Method extends keyof Memory> = Awaited<ReturnType<Memory[Method]>>;

export function memoryApi(http: Transport) {
  return {
    memory: {
      /** Newest first. `path` is a store, a folder or a note; `before` is the last id of the page before. */
      history: (query: { path?: string; limit?: number; before?: string } = {}) =>
        http.json<Reply<'history'>>('GET', '/v1/memory/history', { query }),
      /** One change, with the note's text before and after it. */
      change: (id: string) => http.json<Reply<'change'>>('GET', path`/v1/memory/history/${id}`),
      undo: (id: string, { force }: { force?: boolean } = {}) =>
        http.json<Reply<'undo'>>('POST', '/v1/memory/undo', { json: { id, force } }),
    },
  };
}
