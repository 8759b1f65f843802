import type { IncomingMessage } from 'node:http';
import type { WebSocket, WebSocketServer } from 'ws';
import { BerthError, ERROR_STATUS } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { ErrorBody } from '../failure.ts';
import { wantsSocket } from './upgrades.ts';

const HEARTBEAT_MS = 30_000;
const FAREWELL_MS = 2000;

const accepted = new WeakMap<IncomingMessage, WebSocket>();
let server: Promise<WebSocketServer> | undefined;

/** Completes the handshake, unless that is done. The socket is paused, so that no message comes unheard. */
export async function acceptSocket(incoming: IncomingMessage): Promise<WebSocket> {
  const known = accepted.get(incoming);
  if (known) return known;
  if (!wantsSocket(incoming)) {
    throw new BerthError(
      'invalid_input',
      'This address takes a WebSocket. A proxy in front of Berth must pass on the Upgrade and Connection headers.',
    );
  }
  server ??= import('ws').then(
    (ws) =>
      new ws.WebSocketServer({
        noServer: true,
        clientTracking: false,
        autoPong: false,
        maxPayload: LIMITS.messageBytes,
        // One message a turn, so that those in the same packet as a key wait until the gate has seen it.
        allowSynchronousEvents: false,
      }),
  );
  const sockets = await server;
  return new Promise((resolve, reject) => {
    sockets.handleUpgrade(incoming, incoming.socket, Buffer.alloc(0), (socket) => {
      // After an error it closes by itself, with the code that the protocol has for it.
      socket.on('error', () => undefined).pause();
      accepted.set(incoming, socket);
      watchPulse(socket);
      answerPings(socket);
      resolve(socket);
    });
    // It calls back at once, unless it has refused a malformed handshake.
    if (!accepted.has(incoming)) {
      incoming.socket.once('close', () => reject(new BerthError('cancelled', 'The handshake failed.')));
      if (incoming.socket.closed) reject(new BerthError('cancelled', 'The caller hung up.'));
    }
  });
}

/** If the request has become a socket, tells it the error and closes it: with 4001 for a 401, and so on. */
export function failSocket(incoming: IncomingMessage, { error }: ErrorBody): boolean {
  const socket = accepted.get(incoming);
  if (!socket) return false;
  const status = ERROR_STATUS[error.code];
  socket.send(JSON.stringify({ type: 'error', error }));
  closeSocket(socket, status < 500 ? 3600 + status : 1011, error.code);
  // A peer that was refused does not get to hold the connection by never answering.
  setTimeout(() => socket.terminate(), FAREWELL_MS).unref();
  return true;
}

export function closeSocket(socket: WebSocket, code: number, reason?: string): void {
  socket.close(code, reason);
  socket.resume();
}

/** A peer that pings and never reads would fill the memory with pongs. RFC 6455 lets the latest stand for all. */
function answerPings(socket: WebSocket): void {
  let latest: Buffer | undefined;
  let unsent = false;
  function answer(): void {
    const data = latest;
    latest = undefined;
    unsent = data !== undefined;
    if (data) socket.pong(data, false, answer);
  }
  socket.on('ping', (data) => {
    latest = data;
    if (!unsent) answer();
  });
}

/** A phone that has lost its network closes nothing. */
function watchPulse(socket: WebSocket): void {
  let missed = 0;
  const pulse = setInterval(() => {
    if (!socket.isPaused && ++missed > 3) socket.terminate();
    else socket.ping();
  }, HEARTBEAT_MS).unref();
  socket.on('pong', () => {
    missed = 0;
  });
  socket.once('close', () => clearInterval(pulse));
}
