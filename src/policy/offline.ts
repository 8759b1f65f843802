import type { Group } from './group.ts';

type Connection = Pick<Group, 'network' | 'profile'>;

/** Why this group's commands reach no network, in words for a member. Undefined if they do. */
export function whyOffline({ network, profile }: Connection): string | undefined {
  if (network === 'none') return 'Your security group has no network. An admin can change that.';
  if (profile === 'sealed')
    return "Your security group's computers are sealed, so their programs have no network. web_fetch still works.";
  return undefined;
}

/** True if every call of this tool would be refused for want of a network. */
export function isCutOff(group: Connection, tool: string): boolean {
  if (tool === 'web_fetch') return group.network === 'none';
  return (tool === 'fetch_repo' || tool === 'run_with_secret') && whyOffline(group) !== undefined;
}
