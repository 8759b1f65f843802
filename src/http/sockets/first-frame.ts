import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { acceptSocket } from './accept.ts';
import { wantsSocket } from './upgrades.ts';

const frameSchema = z.object({ type: z.literal('auth'), token: z.string().regex(/^\S{1,200}$/) });

/** The sockets that have yet to say who they are, oldest first. */
const strangers = new Set<WebSocket>();

/**
 * A browser can put no header on a WebSocket, so the key comes in its first frame. This moves it, and the users
 * named in the query, to the headers where the gate looks for them.
 */
export async function takeKeyFromFirstFrame(incoming: IncomingMessage): Promise<void> {
  if (!wantsSocket(incoming)) return;
  const socket = await acceptSocket(incoming);
  // The oldest goes, since refusing the newest would let idle strangers lock everybody out.
  if (strangers.size >= LIMITS.unidentifiedSockets) {
    const [oldest] = strangers;
    if (oldest) strangers.delete(oldest);
    oldest?.terminate();
  }
  strangers.add(socket);
  const frame = frameSchema.safeParse(parseFrame(await firstFrame(socket)));
  strangers.delete(socket);
  if (!frame.success) {
    throw new BerthError('unauthenticated', 'The first frame must be {"type":"auth","token":"berth_…"}.');
  }
  incoming.headers.authorization = `Bearer ${frame.data.token}`;
  const query = new URLSearchParams(incoming.url?.split('?')[1]);
  const headers = { user_id: 'x-user-id', user: 'x-berth-user', group_chat: 'x-berth-group-chat' };
  for (const [name, header] of Object.entries(headers)) {
    const value = query.get(name);
    // As Node reads a header's bytes, so that an id names the same person both ways.
    if (value !== null) incoming.headers[header] = Buffer.from(value).toString('latin1');
  }
}

export function parseFrame(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Empty if none comes in time. */
function firstFrame(socket: WebSocket): Promise<string> {
  return new Promise((resolve) => {
    const finish = (text: string): void => {
      clearTimeout(timer);
      socket.pause();
      resolve(text);
    };
    const timer = setTimeout(finish, LIMITS.firstFrameSeconds * 1000, '');
    socket.once('message', (data) => finish(String(data))).once('close', () => finish(''));
    socket.resume();
  });
}
