import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { canonicalAddress, networkOf, rangeMatcher } from '../core/addresses.ts';
import type { Log } from '../core/log.ts';

/** Where a request comes from, and what it was addressed to, as seen past the trusted proxies. */
export interface Visitor {
  address: string;
  /** The address, or for IPv6 its /64. */
  network: string;
  host: string;
  /** True if a trusted proxy says that it spoke TLS. */
  tls: boolean;
}

type Peer = Pick<Visitor, 'address' | 'network'> & { trusted: boolean };

export function visitorReader(
  trustedProxies: readonly string[],
  log: Log,
): (incoming: IncomingMessage) => Visitor {
  const trusts = rangeMatcher(trustedProxies);
  // Parsed once for a connection, and not for each of its requests.
  const peers = new WeakMap<Socket, Peer>();
  let warned = false;

  function peerOf(socket: Socket): Peer {
    const address = canonicalAddress(socket.remoteAddress ?? '') ?? '0.0.0.0';
    const peer = { address, network: networkOf(address), trusted: trusts(address) };
    peers.set(socket, peer);
    return peer;
  }

  return ({ socket, headers }) => {
    const { address, network, trusted } = peers.get(socket) ?? peerOf(socket);
    const { host = '', 'x-forwarded-for': chain } = headers;
    if (!trusted) {
      if (chain !== undefined && !warned) {
        warned = true;
        log.warn(
          { address },
          'X-Forwarded-For is ignored; if this address is your proxy, list it in trusted_proxies',
        );
      }
      return { address, network, host, tls: false };
    }
    const client = clientBehind(address, String(chain ?? ''), trusts);
    return {
      address: client,
      network: networkOf(client),
      host: first(headers['x-forwarded-host']) || host,
      tls: ['https', 'wss'].includes(first(headers['x-forwarded-proto']).toLowerCase()),
    };
  };
}

/** From the right, since a proxy appends to whatever its client claims. */
function clientBehind(proxy: string, chain: string, trusts: (address: string) => boolean): string {
  let client = proxy;
  for (const hop of chain.split(',').reverse()) {
    const address = canonicalAddress(hop);
    if (address === undefined) break;
    client = address;
    if (!trusts(client)) break;
  }
  return client;
}

function first(header: string | string[] | undefined): string {
  return (
    String(header ?? '')
      .split(',')[0]
      ?.trim() ?? ''
  );
}
