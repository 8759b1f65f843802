import { useQuery } from '@tanstack/react-query';
import { createContext, type ReactNode, use } from 'react';
import { Redirect } from 'wouter';
import type { Me } from '../client/accounts.ts';
import { isApiError } from '../client/index.ts';
import { berth, ME } from './api.ts';
import { Problem } from './ui/problem.tsx';

export interface Session extends Me {
  user: NonNullable<Me['user']>;
  isAdmin: boolean;
  /** False for a viewer. */
  canWrite: boolean;
}

const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession is for what RequireSignIn shows.');
  return session;
}

export function RequireSignIn({ children }: { children: ReactNode }): ReactNode {
  const { data: me, error, refetch } = useQuery({ queryKey: ME, queryFn: () => berth.me() });
  if (isApiError(error, 'unauthenticated')) {
    const next = location.pathname + location.search;
    return (
      <Redirect to={next === '/chat' ? '/sign-in' : `/sign-in?${new URLSearchParams({ next })}`} replace />
    );
  }
  if (!me?.user) return error && <Problem error={error} onRetry={refetch} />;
  const { user, scopes } = me;
  const isAdmin = user.role === 'admin' && scopes.includes('admin');
  return (
    <SessionContext value={{ ...me, user, isAdmin, canWrite: user.role !== 'viewer' }}>
      {children}
    </SessionContext>
  );
}
