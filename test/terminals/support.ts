import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import type { Client } from '../../src/client/index.ts';

export const PATIENT = { timeout: 60_000, interval: 20 };

/** A terminal, attached through the typed client, with all that it has shown. */
export function watch(client: Client, id: string) {
  const pieces: Uint8Array[] = [];
  const terminal = client.terminals.attach(id, { WebSocket, onData: (data) => pieces.push(data) });
  onTestFinished(terminal.detach);
  const text = () => Buffer.concat(pieces).toString();
  return { ...terminal, id, text, shows: (words: string) => expect.poll(text, PATIENT).toContain(words) };
}

export async function openTerminal(client: Client, request = {}) {
  const { id, pid } = await client.terminals.create(request);
  const terminal = watch(client, id);
  await terminal.shows('$ ');
  return { ...terminal, pid };
}

/** A bare socket. Rejects with the status if the handshake is refused. */
export async function dial(url: string, headers = {}) {
  const socket = new WebSocket(url.replace(/^http/, 'ws'), { headers });
  onTestFinished(() => socket.terminate());
  let text = '';
  socket.on('message', (data) => {
    text += data;
  });
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await once(socket, 'open');
  return { socket, closed, shows: (words: string) => expect.poll(() => text, PATIENT).toContain(words) };
}
