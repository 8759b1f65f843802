import type { Group } from '../../../policy/group.ts';
import { useGroupWords } from './words.ts';

const SHIPPED = new Map<string, 'default' | 'restricted'>([
  ['Ordinary work goes through. The built-in chat asks before it changes what others rely on.', 'default'],
  ['For a child or a guest: no sudo, no network, no shared memory, and an admin approves.', 'restricted'],
]);

/** A builtin group's description is translated, for as long as no admin has changed it. */
export function useDescription(): (group: Pick<Group, 'description'>) => string {
  const { shipped } = useGroupWords();
  return ({ description }) => {
    const name = SHIPPED.get(description);
    return name ? shipped[name] : description;
  };
}
