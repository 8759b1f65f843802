import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { isApiError } from '../../client/index.ts';
import { Loading } from './loading.tsx';
import { Problem } from './problem.tsx';

interface Props<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };
  children(data: Data): ReactNode;
}

/** The loading and error states of a query. What was there stays while Berth is merely out of reach. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: Props<Data>): ReactNode {
  if (error && (data === undefined || !isApiError(error, 'unreachable')))
    return <Problem error={error} onRetry={refetch} />;
  return data === undefined ? <Loading /> : children(data);
}
