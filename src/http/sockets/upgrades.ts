import { createServer, IncomingMessage, type RequestListener, type Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

/**
 * A server that hands a WebSocket's handshake to its listener like any other request, so that one gate, one
 * router and one form of refusal serve both. The listener may answer it, or take its socket.
 */
export function createUpgradingServer(listener: RequestListener): Server {
  const server = createServer(
    // A large upload may take any time; and a proxy must never reuse a connection just as Node closes it.
    {
      requestTimeout: 0,
      headersTimeout: 60_000,
      keepAliveTimeout: 75_000,
      keepAlive: true,
      // A preview's socket passes unread and gets no pings. Left to the system, a dead peer is found after two hours.
      keepAliveInitialDelay: 60_000,
      IncomingMessage: Incoming,
    },
    listener,
  );
  // A connection that could not be accepted is lost, and that must not end the daemon.
  server.on('error', () => undefined);
  return server.on('upgrade', (incoming: IncomingMessage, socket: Socket, head: Buffer) => {
    const outgoing = new ServerResponse(incoming);
    socket.on('error', () => socket.destroy()).on('drain', () => outgoing.emit('drain'));
    // Node no longer watches it, so a caller who left before the answer would go unnoticed.
    socket.allowHalfOpen = false;
    if (head.length > 0) socket.unshift(head);
    // A handshake that was sent behind an unanswered request has no connection of its own to take.
    try {
      outgoing.assignSocket(socket);
    } catch {
      socket.destroy();
      return;
    }
    outgoing.shouldKeepAlive = false;
    outgoing.once('finish', () => socket.destroySoon());
    listener(incoming, outgoing);
  });
}

export function wantsSocket({ method, headers: { upgrade, connection = '' } }: IncomingMessage): boolean {
  return upgrade?.toLowerCase() === 'websocket' && method === 'GET' && /\bupgrade\b/i.test(connection);
}

/** Node reads no body of what it takes for an upgrade, and Java's client offers h2c with each plain request. */
class Incoming extends IncomingMessage {
  get upgrade(): boolean {
    return wantsSocket(this);
  }

  set upgrade(_: boolean) {}
}
