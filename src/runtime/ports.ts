import { Duplex, PassThrough } from 'node:stream';
import PQueue from 'p-queue';
import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Computer } from './computer.ts';
import { glance } from './usage.ts';

const portSchema = z.object({
  port: z.int().min(1).max(65535),
  pid: z.int().nullable(),
  process: z.string().max(64).nullable(),
});
const listingSchema = z.object({ ports: z.array(portSchema).max(LIMITS.listedPorts) });

export type ListeningPort = z.output<typeof portSchema>;

// Each connection is a call on the channel, and a busy page must leave some for commands.
const connections = new WeakMap<Computer, PQueue>();

/**
 * What a connection to the container's own localhost can reach. Pages poll this, so it neither wakes a computer nor
 * keeps one awake. runtime-image/guest/ports.py is the other side.
 */
export async function listPorts(computer: Computer): Promise<{ ports: ListeningPort[] }> {
  const request = { op: 'port_list', most: LIMITS.listedPorts };
  if (computer.asleep) return { ports: [] };
  // Just after a crash, servers may be running in a container that has no channel yet.
  const listing = await (computer.power.up
    ? glance(computer, request)
    : computer.call(request, { passive: true }));
  return listingSchema.parse(listing ?? { ports: [] });
}

/** A TCP connection to that localhost, through the channel. A failure to connect is the stream's error. */
export function connectToPort(computer: Computer, port: number): Duplex {
  // A tab that was left open goes on asking, and would wake it for nothing.
  if (computer.asleep) {
    throw new BerthError(
      'not_found',
      `Nothing listens on port ${port}: this computer is asleep. Start the server again.`,
    );
  }
  const queue = connections.get(computer) ?? new PQueue({ concurrency: LIMITS.portConnections });
  connections.set(computer, queue);
  if (queue.size >= LIMITS.waitingPortConnections) {
    throw new BerthError(
      'rate_limited',
      'Too many connections to this computer are open. Close some previews.',
    );
  }

  const input = new PassThrough();
  const ending = new AbortController();
  const { signal } = ending;
  let onRead: (() => void) | undefined;
  const connection = new Duplex({
    read: () => onRead?.(),
    write: (data, _, done) => void input.write(data, done),
    final: (done) => void input.end(done),
    destroy(error, done) {
      ending.abort();
      input.destroy();
      done(error);
    },
  });
  const onOutput = (_: unknown, data: Buffer): Promise<void> =>
    new Promise((resolve) => {
      onRead = resolve;
      if (connection.push(data)) resolve();
    });
  queue
    // Passive, because a server is itself a process that keeps the computer awake.
    .add(() => computer.call({ op: 'port_connect', port }, { input, signal, onOutput, passive: true }), {
      signal,
    })
    .then(
      () => connection.push(null),
      (error: Error) => connection.destroy(error),
    );
  return connection;
}
