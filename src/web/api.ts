import {
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  useMutation,
} from '@tanstack/react-query';
import { createClient, isApiError } from '../client/index.ts';
import { toast } from './ui/toast.tsx';

/** The sign-in cookie serves as its key. */
export const berth = createClient({ url: location.origin });

const AWAY_POLL_MS = 5000;

export const ME = ['me'];

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, query) => query.queryKey !== ME && checkSignIn(error) }),
  mutationCache: new MutationCache({ onError: checkSignIn }),
  defaultOptions: {
    // The browser calls itself offline on a network with no internet, where Berth may well answer.
    queries: {
      networkMode: 'always',
      retry: (count, error) => count < 2 && isApiError(error, 'unreachable'),
      // So that a page which was opened during a restart comes back by itself.
      refetchInterval: ({ state }) => isApiError(state.error, 'unreachable') && AWAY_POLL_MS,
    },
    mutations: { networkMode: 'always' },
  },
});

/** Asks again for all that is on screen, but for queries with `staleTime: 'static'`. */
export function refresh(): Promise<void> {
  return queries.invalidateQueries();
}

/** For a button that changes something. A failure becomes a toast, and the page is refreshed either way. */
export function useAction<Input = void, Result = unknown>(
  work: (input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  return useMutation({ mutationFn: work, onError: (error) => toast(error), onSettled: () => void refresh() });
}

function checkSignIn(error: unknown): void {
  if (isApiError(error, 'unauthenticated')) void queries.invalidateQueries({ queryKey: ME });
}
