import type { BrowsedPath } from '../files/browse.ts';
import type { TrashItem } from '../files/deletions.ts';
import type { FoundNames } from '../files/find.ts';
import type { Attachment } from '../files/uploads.ts';
import type { Deleted } from '../http/routes/file-manager.ts';
import type { Uploaded } from '../http/routes/files.ts';
import type { RequestOptions, Transport } from './transport.ts';

type Transfer = Pick<RequestOptions, 'headers' | 'signal'>;

export function filesApi(http: Transport) {
  return {
    files: {
      /** The response streams. `headers` may hold Range, If-Match and the like. */
      download: (path: string, options?: Transfer) =>
        http.send('GET', '/v1/files/content', { query: { path }, ...options }),
      upload: (path: string, body: RequestOptions['body'], options?: Transfer) =>
        http.json<Uploaded>('PUT', '/v1/files/content', { query: { path }, body, ...options }),
      /** An HTML or SVG file as a page. It is inert only under the policy in the response's headers. */
      frame: (path: string) => http.send('GET', '/v1/files/frame', { query: { path } }),
      zip: (path: string, options?: Transfer) =>
        http.send('GET', '/v1/files/zip', { query: { path }, ...options }),
      makeFolder: (path: string) =>
        http.json<{ path: string }>('POST', '/v1/files/folder', { json: { path } }),
      list: (query: { path?: string; known?: string; only_folders?: boolean } = {}, options?: Transfer) =>
        http.json<BrowsedPath>('GET', '/v1/files/list', { query, ...options }),
      find: (query: { name: string; path?: string; hidden?: boolean }, options?: Transfer) =>
        http.json<FoundNames>('GET', '/v1/files/find', { query, ...options }),
      move: (from: string, to: string) =>
        http.json<{ from: string; to: string }>('POST', '/v1/files/move', { json: { from, to } }),
      delete: (path: string, { recursive = false } = {}) =>
        http.json<Deleted>('DELETE', '/v1/files/content', { query: { path, recursive } }),
    },

    uploads: {
      /** Stores a file under a new name in ~/.uploads. The result can go in a message's `attachments`. */
      create: (name: string, body: RequestOptions['body'], options?: Transfer) =>
        http.json<Attachment>('POST', '/v1/uploads', { query: { name }, body, ...options }),
    },

    /** `path` is anywhere in the home, shared folder or project whose trash is meant. */
    trash: {
      list: (path?: string, before?: string) =>
        http.json<{ items: TrashItem[]; truncated: boolean }>('GET', '/v1/trash', {
          query: { path, before },
        }),
      restore: (json: { id: string; path?: string; to?: string }) =>
        http.json<{ path: string }>('POST', '/v1/trash/restore', { json }),
      empty: (path?: string, id?: string) =>
        http.json<{ erased: number }>('DELETE', '/v1/trash', { query: { path, id } }),
    },
  };
}
