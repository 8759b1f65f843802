import type { GroupWithMembers } from '../accounts/group-changes.ts';
import type { AuditFilter } from '../http/routes/audit.ts';
import type { Approval } from '../policy/deciders.ts';
import type { GroupDefinition } from '../policy/group.ts';
import type { Pending } from '../sharing/access-changes.ts';
import type { AuditEntry } from '../store/audit.ts';
import type { AgentSummary } from '../tools/tool.ts';
import { path, type Transport } from './transport.ts';

export function policyApi(http: Transport) {
  return {
    groups: {
      list: () => http.json<{ groups: GroupWithMembers[] }>('GET', '/v1/groups'),
      get: (name: string) => http.json<GroupWithMembers>('GET', path`/v1/groups/${name}`),
      set: (name: string, json: GroupDefinition) =>
        http.json<GroupWithMembers & { pending: Pending[] }>('PUT', path`/v1/groups/${name}`, { json }),
      delete: (name: string) => http.json<{ pending: Pending[] }>('DELETE', path`/v1/groups/${name}`),
      /** All that a group can be given, whatever the caller's own group allows. */
      agents: () => http.json<{ agents: AgentSummary[] }>('GET', '/v1/agents'),
    },

    approvals: {
      list: () => http.json<{ approvals: Approval[]; truncated: boolean }>('GET', '/v1/approvals'),
      get: (id: string) => http.json<Approval>('GET', path`/v1/approvals/${id}`),
      decide: (id: string, decision: 'approve' | 'deny') =>
        http.json<Approval>('POST', path`/v1/approvals/${id}`, { json: { decision } }),
    },

    audit: (filter: AuditFilter = {}) =>
      http.json<{ entries: AuditEntry[]; truncated: boolean }>('GET', '/v1/audit', { query: { ...filter } }),
  };
}
