import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Approval } from '../../policy/deciders.ts';
import { berth } from '../api.ts';

const POLL_MS = 10_000;

export function usePendingApprovals(): UseQueryResult<{ approvals: Approval[]; truncated: boolean }> {
  return useQuery({
    queryKey: ['approvals'],
    queryFn: () => berth.approvals.list(),
    refetchInterval: POLL_MS,
  });
}
