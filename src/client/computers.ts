import type { DiskEntry } from '../disk/report.ts';
import type { ListedComputer } from '../http/routes/computers.ts';
import type { DiskListing, DiskStatus } from '../http/routes/disk.ts';
import type { Ensured, RuntimeStatus } from '../runtime/runtime.ts';
import type { ProcessListing, Usage } from '../runtime/usage.ts';
import { path, type Transport } from './transport.ts';

export function computersApi(http: Transport) {
  return {
    runtime: {
      status: () => http.json<RuntimeStatus>('GET', '/v1/runtime'),
      update: (change: { always_awake: boolean }) =>
        http.json<RuntimeStatus>('PATCH', '/v1/runtime', { json: change }),
      ensure: () => http.json<Ensured>('POST', '/v1/runtime/ensure'),
      recreate: () => http.json<Ensured>('POST', '/v1/runtime/recreate'),
      usage: () => http.json<{ usage: Usage | null }>('GET', '/v1/runtime/usage'),
      disk: () => http.json<DiskStatus>('GET', '/v1/runtime/disk'),
      processes: () => http.json<ProcessListing>('GET', '/v1/runtime/processes'),
      endProcess: (id: string) => http.json<object>('DELETE', path`/v1/runtime/processes/${id}`),
    },

    /** Everybody's use of the disk, for an admin. */
    disk: {
      list: () => http.json<DiskListing>('GET', '/v1/disk'),
      /** `limit` is bytes, a size such as `20g`, a share such as `50%`, `none` or `default`. */
      setLimit: ({ kind, name }: Pick<DiskEntry, 'kind' | 'name'>, limit: number | string) => {
        const [owner = '', slug = ''] = name.split('/');
        const at =
          kind === 'project'
            ? path`/v1/disk/projects/${owner}/${slug}`
            : path`/v1/disk/${`${kind}s`}/${name}`;
        return http.json<DiskEntry>('PUT', at, { json: { limit } });
      },
    },

    /** Everybody's, for an admin. */
    computers: {
      list: () => http.json<{ computers: ListedComputer[] }>('GET', '/v1/computers'),
      ensure: (username: string) => http.json<Ensured>('POST', path`/v1/computers/${username}/ensure`),
      recreate: (username: string) => http.json<Ensured>('POST', path`/v1/computers/${username}/recreate`),
    },
  };
}
