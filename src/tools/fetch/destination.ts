import type { NetworkInterfaceInfo } from 'node:os';
import {
  type Allowance,
  allowancesOf,
  destinationOf,
  includes,
  isPublic,
  single,
} from '../../core/address-rules.ts';
import type { Reach } from '../../core/reach.ts';
import { BRIDGE_PREFIX } from '../../runtime/network/names.ts';

/** What lies around the daemon, whatever kind of address it has. */
export interface Surroundings {
  /** The host's own addresses, and the networks that it is directly on. At home, IPv6 ones are public. */
  near: Allowance[];
  /** Berth's bridges. The host can reach every member's container on them. */
  bridges: Allowance[];
}

const LOCAL_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|lan|home|home\.arpa)$/;
// As in runtime-image/guest/firewall.py: anything wider is not a neighbourhood.
const WIDEST_IPV4 = 16;
const IPV6_SUBNET = 64;

/** A name that only a local network can answer for. */
export function isLocalName(name: string): boolean {
  return LOCAL_NAME.test(name.toLowerCase().replace(/(?<!\.)\.+$/, ''));
}

/**
 * Which of a host's addresses may be dialled. One closed address refuses them all, unless others are on the
 * allow-list: a printer has IPv6 addresses that nobody lists.
 */
export function permittedAddresses(
  host: { addresses: string[]; port: number; local: boolean },
  reach: Reach,
  { near, bridges }: Surroundings,
): string[] {
  const isIn = (ranges: Allowance[]) => (address: string) =>
    ranges.some((range) => includes(range, single(destinationOf(address), host.port)));
  if (reach.mode === 'none' || host.addresses.some(isIn(bridges))) return [];
  if (reach.mode === 'full') return host.addresses;
  const listed = host.addresses.filter(isIn(allowancesOf(reach.allow)));
  if (listed.length > 0 || host.local) return listed;
  const isOpen = (address: string): boolean => isPublic(destinationOf(address)) && !isIn(near)(address);
  return host.addresses.every(isOpen) ? host.addresses : [];
}

export function surroundingsOf(
  interfaces: NodeJS.Dict<Pick<NetworkInterfaceInfo, 'address' | 'cidr'>[]>,
): Surroundings {
  const all = Object.entries(interfaces).flatMap(([name, addresses = []]) =>
    addresses.map(({ address, cidr }) => {
      const own = single(destinationOf(address));
      const bits = Number(cidr?.split('/')[1] ?? own.bits);
      const around = own.base.kind() === 'ipv6' ? IPV6_SUBNET : bits >= WIDEST_IPV4 ? bits : own.bits;
      const isBridge = name.startsWith(BRIDGE_PREFIX) && own.base.kind() === 'ipv4';
      return { isBridge, range: { ...own, bits: isBridge ? bits : around } };
    }),
  );
  return {
    near: all.map(({ range }) => range),
    bridges: all.flatMap(({ isBridge, range }) => (isBridge ? range : [])),
  };
}
