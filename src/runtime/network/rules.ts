import { type Allowance, allowancesOf, CLOSED_IPV4 } from '../../core/address-rules.ts';
import type { Reach } from '../../core/reach.ts';
import { BRIDGE_PREFIX } from './names.ts';

export interface Bridge {
  name: string;
  reach: Reach;
  /** The host's address on it, if the engine answers DNS there. */
  resolver?: string;
}

// Not a silent drop, so that a program fails at once.
const REFUSE = 'reject with icmpx type admin-prohibited';

/**
 * The lines of an nftables script that replaces one installation's table in one step, or with no bridge removes it.
 * runtime-image/guest/firewall.py defines $resolvers and $neighbours, which only the engine's host knows.
 */
export function firewallRules(table: string, bridges: Bridge[]): string[] {
  const removal = [`table inet ${table}`, `delete table inet ${table}`];
  if (bridges.length === 0) return removal;
  const filtered = bridges.filter(({ reach }) => reach.mode !== 'full');
  const allowing = filtered.map(({ name }) => `iifname "${name}" jump ${name}`);
  const refusing = (...matches: string[]): string[] =>
    filtered.flatMap(({ name }) => matches.map((match) => `iifname "${name}" ${match} ${REFUSE}`));
  return [
    ...removal,
    `table inet ${table} {`,
    ...filtered.flatMap((bridge) => chain(bridge.name, exceptions(bridge))),
    // Whatever arrives here is for the host, on whichever of its addresses.
    ...chain('input', [hook('input'), ...allowing, ...refusing('counter')]),
    ...chain('forward', [
      hook('forward'),
      // First, so that no allow-list can open another member's container.
      ...bridges.map(({ name }) => `iifname "${name}" oifname "${BRIDGE_PREFIX}*" drop`),
      ...allowing,
      ...refusing(`ip daddr { ${CLOSED_IPV4.join(', ')} }`, 'ip daddr $neighbours', 'ct status dnat'),
    ]),
    '}',
  ];
}

/** An accept ends this table's say alone; the engine's rules and the host's own still apply. */
function exceptions({ reach: { allow }, resolver }: Bridge): string[] {
  return [
    `meta nfproto ipv6 ${REFUSE}`,
    // Answers to the host. There is no such rule for the container's own connections: each packet is judged.
    'ct direction reply accept',
    'meta l4proto { tcp, udp } th dport 53 ct original ip daddr $resolvers accept',
    ...(resolver ? [`meta l4proto { tcp, udp } th dport 53 ip daddr ${resolver} accept`] : []),
    ...allowancesOf(allow)
      .filter(({ base }) => base.kind() === 'ipv4')
      .map(accept),
  ];
}

/** By the address that was dialled, since the engine rewrites that of a published port. */
function accept({ base, bits, port }: Allowance): string {
  const ports = port === undefined ? '' : `meta l4proto { tcp, udp } ct original proto-dst ${port} `;
  return `${ports}ct original ip daddr ${base}/${bits} accept`;
}

function hook(name: string): string {
  return `type filter hook ${name} priority -10; policy accept;`;
}

function chain(name: string, rules: string[]): string[] {
  return [`chain ${name} {`, ...rules, '}'];
}
