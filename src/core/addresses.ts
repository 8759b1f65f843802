import ipaddr from 'ipaddr.js';

/** One spelling for each address, with IPv4 inside IPv6 unwrapped. Undefined for what is no address. */
export function canonicalAddress(text: string): string | undefined {
  const bare = text
    .trim()
    .replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3')
    .replace(/%.*/, '');
  const valid = ipaddr.IPv4.isValidFourPartDecimal(bare) || ipaddr.IPv6.isValid(bare);
  return valid ? ipaddr.process(bare).toString() : undefined;
}

/** What one caller is taken to control: an IPv4 address, or the /64 of an IPv6 one. */
export function networkOf(address: string): string {
  return address.includes(':') ? `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`)}/64` : address;
}

/** Takes addresses and CIDR ranges, and gives a test for canonical addresses. */
export function rangeMatcher(ranges: readonly string[]): (address: string) => boolean {
  const parsed = ranges.map((range) =>
    ipaddr.parseCIDR(range.includes('/') ? range : `${range}/${range.includes(':') ? 128 : 32}`),
  );
  return (address) => {
    const candidate = ipaddr.parse(address);
    return parsed.some((range) => range[0].kind() === candidate.kind() && candidate.match(range));
  };
}
