import { useQuery } from '@tanstack/react-query';
import { berth } from '../api.ts';

/** The models for chat, the default first. */
export function useChatModels() {
  return useQuery({
    queryKey: ['models'],
    queryFn: () => berth.models.list(),
    select: ({ models }) => models.filter(({ purpose }) => purpose === 'chat').map(({ id }) => id),
  });
}

export function optionsOf(names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, name]));
}
