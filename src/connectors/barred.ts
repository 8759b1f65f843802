import { connectorOf, JOINT } from '../core/connector-names.ts';
import { SURFACES } from '../policy/origin.ts';
import type { Policy } from '../policy/policy.ts';
import type { User } from '../policy/principal.ts';
import type { Outline } from './definition.ts';

/** Why a member can have nothing of a connector. Undefined if they can; each call is then judged by the rules. */
export function whyBarred(
  policy: Policy,
  user: User | undefined,
  { name, kind }: Outline,
): string | undefined {
  if (!user?.active) return 'This account is deactivated or deleted. Ask an admin.';
  if (user.role === 'viewer') return 'A viewer cannot use connectors. An admin can change the role.';
  const group = policy.groupOf(user);
  const offered = (tool: string): boolean =>
    SURFACES.some((surface) => policy.offers(user, { name: tool }, surface));
  const bar = (words: string): string =>
    `The security group ${group.name} ${words}. An admin can change that.`;

  if (kind === 'remote' && group.network === 'none') return bar(`has no network, and ${name} is remote`);
  // It loads code from the member's home, which would make it a way to run anything.
  if (kind === 'stdio' && !offered('execute_cmd')) return bar(`runs no commands, and ${name} is one`);
  // A pattern matches itself, so these stand for every tool that a rule could let through.
  const tails = group.rules
    .flatMap(({ tool = [] }) => tool)
    .flatMap((pattern) => (connectorOf(pattern) ? pattern.slice(pattern.indexOf(JOINT)) : []));
  if ([`${JOINT}*`, ...tails].some((tail) => offered(name + tail))) return undefined;
  return bar(`allows no tool of ${name}`);
}
