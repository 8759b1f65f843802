import { useQuery } from '@tanstack/react-query';
import type { RuntimeStatus } from '../../runtime/runtime.ts';
import { berth } from '../api.ts';

/** What the parts of the page are given. */
export interface Situation {
  status: RuntimeStatus;
  mayRun: boolean;
}

/** The status costs the daemon a question to the engine, so it is asked for less often than the rest. */
export const POLL_MS = { usage: 2000, lists: 4000, status: 10_000, disk: 30_000 };

export function useStatus() {
  return useQuery({
    queryKey: ['computer', 'status'],
    queryFn: () => berth.runtime.status(),
    refetchInterval: POLL_MS.status,
  });
}

/** Known beforehand, since each refusal would go into the audit log. */
export function useMayRun() {
  return useQuery({
    queryKey: ['computer', 'may-run'],
    queryFn: async () => (await berth.tools.list()).tools.some(({ name }) => name === 'execute_cmd'),
  });
}
