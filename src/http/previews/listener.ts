import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { BerthError, systemCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { createUpgradingServer } from '../sockets/upgrades.ts';

export interface PortRange {
  first: number;
  last: number;
}

/** Listens on a free port of the range, or with none on any, until `closed` aborts. Gives the port. */
export async function listenForPreview(
  listener: RequestListener,
  { host, range = { first: 0, last: 0 } }: { host: string; range: PortRange | undefined },
  closed: AbortSignal,
): Promise<number> {
  const server = createUpgradingServer(listener);
  server.maxConnections = LIMITS.previewSockets;
  // Node's own list leaves out those that became WebSockets.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const close = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  for (let port = range.first; port <= range.last; port++) {
    try {
      await once(server.listen(port, host), 'listening');
    } catch (error) {
      if (systemCode(error) === 'EADDRINUSE') continue;
      throw error;
    }
    const { port: bound } = server.address() as AddressInfo;
    if (closed.aborted) close();
    else closed.addEventListener('abort', close);
    return bound;
  }
  throw new BerthError(
    'rate_limited',
    'Every port for previews is taken. Close a preview, or ask an admin to widen preview_ports.',
  );
}
