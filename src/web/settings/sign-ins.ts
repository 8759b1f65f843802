import { useQuery } from '@tanstack/react-query';
import { berth } from '../api.ts';

export function useSignIns() {
  return useQuery({ queryKey: ['sign-ins'], queryFn: () => berth.signIns.list() });
}

/** A sign-in from an app's link cannot make keys, link apps or switch groups. */
export function useIsOwnSignIn(): boolean {
  return useSignIns().data?.sign_ins.some(({ current, kind }) => current && kind !== 'app') ?? false;
}
