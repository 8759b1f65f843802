import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { LIMITS } from './limits.ts';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** One entry of an allow-list. With no port it stands for all. */
export interface Allowance {
  base: Address;
  bits: number;
  port?: number;
}

/** What is not the internet, in IPv4. The firewall and web_fetch both go by this list. */
export const CLOSED_IPV4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10', // Carrier-grade NAT, and Tailscale.
  '127.0.0.0/8',
  '168.63.129.16/32', // Azure's host agent, which has a public address.
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3', // Multicast, reserved and broadcast.
];

const CLOSED = CLOSED_IPV4.map((range) => ipaddr.IPv4.parseCIDR(range));
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
// Teredo and 6to4, which lead to IPv4 addresses of the sender's choice.
const TUNNELS = ['2001::/32', '2002::/16'].map((range) => ipaddr.IPv6.parseCIDR(range));
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

const FORMS = [
  /^(?<host>[\d.]+)(?:\/(?<bits>\d{1,2}))?(?::(?<port>\d{1,5}))?$/,
  /^\[(?<host>[\da-f:]+)(?:\/(?<bits>\d{1,3}))?\](?::(?<port>\d{1,5}))?$/i,
  /^(?<host>[\da-f:]+)(?:\/(?<bits>\d{1,3}))?$/i,
];

/** Gives each entry in its one spelling. */
export const allowListSchema = z
  .array(
    z.string().transform((text, context) => {
      const allowance = parseAllowance(text.trim());
      if (allowance) return formatAllowance(allowance);
      const message =
        'expected an address or a range with an optional port, such as 192.168.1.20, 192.168.1.0/24:631 or ' +
        '[fd00::20]:445; a name cannot stand for one';
      context.addIssue({ code: 'custom', message });
      return z.NEVER;
    }),
  )
  .max(LIMITS.networkAllowEntries);

export function parseAllowance(text: string): Allowance | undefined {
  const { host = '', ...given } = FORMS.map((form) => form.exec(text)).find(Boolean)?.groups ?? {};
  // Four decimal parts only: to some programs 010.0.0.1 is octal, and 10.1 is 10.0.0.1.
  if (!ipaddr.IPv4.isValidFourPartDecimal(host) && !ipaddr.IPv6.isValid(host)) return undefined;
  const bytes = ipaddr.parse(host).toByteArray();
  const bits = Number(given.bits ?? 8 * bytes.length);
  const port = given.port === undefined ? undefined : Number(given.port);
  if (bits > 8 * bytes.length || port === 0 || (port ?? 0) > 65535) return undefined;
  const masked = bytes.map((byte, index) => byte & (0xff00 >> Math.max(0, Math.min(8, bits - 8 * index))));
  return { base: ipaddr.fromByteArray(masked), bits, port };
}

export function formatAllowance({ base, bits, port }: Allowance): string {
  const range = bits === bitsOf(base) ? String(base) : `${base}/${bits}`;
  if (port === undefined) return range;
  return base.kind() === 'ipv4' ? `${range}:${port}` : `[${range}]:${port}`;
}

/** What cannot be read allows nothing. */
export function allowancesOf(entries: readonly string[]): Allowance[] {
  return entries.flatMap((entry) => parseAllowance(entry) ?? []);
}

/** True if `outer` allows all that `inner` does. */
export function includes(outer: Allowance, inner: Allowance): boolean {
  return (
    outer.base.kind() === inner.base.kind() &&
    outer.bits <= inner.bits &&
    inner.base.match(outer.base, outer.bits) &&
    (outer.port === undefined || outer.port === inner.port)
  );
}

export function single(address: Address, port?: number): Allowance {
  return { base: address, bits: bitsOf(address), port };
}

/** The address that a connection ends up at, since IPv6 has ways to spell an IPv4 one. */
export function destinationOf(text: string): Address {
  const address = ipaddr.process(text.replace(/%.*/, ''));
  const translated = address.kind() === 'ipv6' && address.match(NAT64);
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

export function isPublic(address: Address): boolean {
  if (address.kind() === 'ipv4') return !CLOSED.some((range) => address.match(range));
  return address.match(GLOBAL_IPV6) && !TUNNELS.some((range) => address.match(range));
}

function bitsOf(address: Address): number {
  return address.kind() === 'ipv4' ? 32 : 128;
}
