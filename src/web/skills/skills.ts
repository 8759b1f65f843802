import { useQuery } from '@tanstack/react-query';
import type { Skill, WritableScope } from '../../skills/skill.ts';
import { berth } from '../api.ts';
import { useSession } from '../session.tsx';

export function useSkills() {
  return useQuery({ queryKey: ['skills'], queryFn: () => berth.skills.list() });
}

export function usePrevious() {
  return useQuery({ queryKey: ['previous-skills'], queryFn: () => berth.skills.previous() });
}

/** The scopes in which this person may add and delete. */
export function useWritableScopes(): WritableScope[] {
  const { canWrite, isAdmin } = useSession();
  return isAdmin ? ['mine', 'global'] : canWrite ? ['mine'] : [];
}

export function skillLink({ scope, id }: Pick<Skill, 'scope' | 'id'>): string {
  return `/skills/${scope}/${encodeURIComponent(id)}`;
}
