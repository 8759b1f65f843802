import { useQuery } from '@tanstack/react-query';
import { berth } from '../api.ts';

export function useUsers() {
  return useQuery({ queryKey: ['admin', 'users'], queryFn: async () => (await berth.users.list()).users });
}

export function useGroups() {
  return useQuery({ queryKey: ['admin', 'groups'], queryFn: async () => (await berth.groups.list()).groups });
}

export function useProviders() {
  return useQuery({
    queryKey: ['admin', 'providers'],
    queryFn: async () => (await berth.providers.list()).providers,
  });
}

export function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || []);
}

/** The facts of a row, without those that are false or empty. */
export function facts(...all: (string | false | null | undefined)[]): string {
  return all.filter(Boolean).join(' · ');
}
