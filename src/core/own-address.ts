import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';

/** Where a daemon can be found. */
export interface OwnAddress {
  /** For a container or another machine. Null if there is none. */
  url: string | null;
  /** For a program on the box itself. */
  local_url: string;
  /** With no `url`: what it would be if the daemon listened on every address. */
  possible_url: string | null;
}

/** `base` is what links begin with: `public_url`, or else `local`. `address` is the box's, if it is known. */
export function ownAddressOf(
  host: string,
  local: string,
  base: string,
  address: string | null = localAddress() ?? null,
): OwnAddress {
  const onNetwork = address === null ? null : `http://${address}:${new URL(local).port || 80}`;
  const listensEverywhere = ['0.0.0.0', '::'].includes(host);
  // A public_url that names the daemon's own port has no proxy behind it, so it is only as open as the listener.
  const isProxied = new URL(base).port !== new URL(local).port;
  const usable = listensEverywhere || !isLoopback(local) || isProxied ? [base, local] : [];
  const url = usable.find((each) => !isLoopback(each)) ?? (listensEverywhere ? onNetwork : null);
  return { url, local_url: local, possible_url: url ? null : onNetwork };
}

export function isLoopback(url: string): boolean {
  const name = new URL(url).hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(name) ? ipaddr.process(name).range() === 'loopback' : /(^|\.)localhost$/.test(name);
}

/** The box's address on its network, and not on a bridge for containers. */
export function localAddress(): string | undefined {
  return Object.entries(networkInterfaces())
    .filter(([name]) => !/^(docker|br-|veth|virbr|berth|cni|podman|lxc|lxd)/.test(name))
    .flatMap(([, addresses = []]) => addresses)
    .find(
      ({ family, internal, address }) => family === 'IPv4' && !internal && !address.startsWith('169.254.'),
    )?.address;
}
