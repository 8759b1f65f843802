import type { ListedSandbox } from '../http/routes/sandboxes.ts';
import type { Status } from '../http/routes/status.ts';
import type { Finding } from '../runtime/doctor/findings.ts';
import type { Pending } from '../sharing/access-changes.ts';
import { type Abortable, path, type Transport } from './transport.ts';

export function isolationApi(http: Transport) {
  return {
    doctor: () => http.json<{ findings: Finding[] }>('POST', '/v1/doctor'),
    status: ({ signal }: Abortable = {}) => http.json<Status>('GET', '/v1/status', { signal }),
    /** In Prometheus's text format. */
    metrics: async () => (await http.send('GET', '/metrics')).text(),

    sandboxes: {
      list: () => http.json<{ sandboxes: ListedSandbox[] }>('GET', '/v1/sandboxes'),
      delete: (id: string) => http.json<{ pending: Pending[] }>('DELETE', path`/v1/sandboxes/${id}`),
    },
  };
}
