import type { ListedSandbox } from '../http/routes/sandboxes.ts';
import type { Finding } from '../runtime/doctor/findings.ts';
import type { Pending } from '../sharing/access-changes.ts';
import { path, type Transport } from './transport.ts';

export function isolationApi(http: Transport) {
  return {
    doctor: () => http.json<{ findings: Finding[] }>('POST', '/v1/doctor'),

    sandboxes: {
      list: () => http.json<{ sandboxes: ListedSandbox[] }>('GET', '/v1/sandboxes'),
      remove: (id: string) => http.json<{ pending: Pending[] }>('DELETE', path`/v1/sandboxes/${id}`),
    },
  };
}
