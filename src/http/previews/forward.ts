import { type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { BerthError } from '../../core/errors.ts';
import type { Computer } from '../../runtime/computer.ts';
import { connectToPort } from '../../runtime/ports.ts';
import { wantsSocket } from '../sockets/upgrades.ts';
import { replyHeaders, requestHeaders, type Showing } from './headers.ts';

interface Exchange {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
  signal: AbortSignal;
}

const SWITCHING = { connection: 'Upgrade', upgrade: 'websocket' };

/** Passes one request or WebSocket to a server in a container, streaming both ways. Resolves at its end. */
export async function forward(
  { incoming, outgoing, signal }: Exchange,
  target: Showing & { computer: Computer; path: string },
): Promise<void> {
  signal.throwIfAborted();
  const upgrading = wantsSocket(incoming);
  // One for each request, since an idle connection would count as the user's work.
  const connection = connectToPort(target.computer, target.port).on('error', () => undefined);
  try {
    const asked = request({
      method: incoming.method,
      path: target.path,
      headers: { ...requestHeaders(incoming.headers, target), ...(upgrading && SWITCHING) },
      createConnection: () => connection,
      signal,
    });
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      asked.on('response', resolve).on('error', (error) => reject(noAnswer(error, target.port)));
      asked.on('close', () => reject(noAnswer(undefined, target.port)));
      if (!upgrading) return void incoming.pipe(asked);
      asked.end().on('upgrade', (switched, _, head) => {
        if (head.length > 0) connection.unshift(head);
        resolve(switched);
      });
    });
    // `pipeline` adds no listener if the browser has left already.
    const { statusCode = 0 } = reply.on('error', () => undefined);
    const headers = replyHeaders(reply.headers, target);
    if (upgrading && statusCode === 101) {
      outgoing.writeHead(101, { ...headers, ...SWITCHING }).flushHeaders();
      return await splice(incoming.socket, connection, signal);
    }
    if (statusCode < 200) throw noAnswer(undefined, target.port);
    outgoing.writeHead(statusCode, headers).flushHeaders();
    await pipeline(reply, outgoing, { signal });
  } finally {
    connection.destroy();
    // What the server did not wait for must still be read, or the next request on this connection never is.
    incoming.unpipe().resume();
  }
}

/** Frames pass unread, so Berth holds no message whole. Either side's end is the end of both. */
async function splice(browser: Duplex, server: Duplex, signal: AbortSignal): Promise<void> {
  browser.once('end', () => server.destroy()).pipe(server);
  await pipeline(server, browser, { signal }).catch(() => undefined);
  browser.destroy();
}

function noAnswer(error: Error | undefined, port: number): Error {
  if (error instanceof BerthError || error?.name === 'AbortError') return error;
  return new BerthError(
    'source_unavailable',
    `The server on port ${port} gave no answer in plain HTTP. See its log.`,
  );
}
