import { once } from 'node:events';
import type { Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { systemCode } from '../core/errors.ts';
import type { createApp } from './app.ts';
import type { Previews } from './previews/previews.ts';
import { createUpgradingServer } from './sockets/upgrades.ts';

const FIXES: Record<string, string> = {
  EADDRINUSE: 'Another program has that port. Stop it, or choose another with BERTH_PORT.',
  EACCES: 'Ports below 1024 need root. Choose another with BERTH_PORT.',
};

export async function listen(
  { app, previews }: { app: ReturnType<typeof createApp>; previews: Previews },
  host: string,
  port: number,
): Promise<{ server: Server; url: string }> {
  const api = getRequestListener(app.fetch);
  const server = createUpgradingServer((incoming, outgoing) => {
    if (!previews.divert(incoming, outgoing)) void api(incoming, outgoing);
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Error(`Cannot listen on ${host}:${port}. ${listenFailure(error)}`);
  }
  const address = server.address();
  const bound = typeof address === 'object' && address ? address.port : port;
  const local = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return { server, url: `http://${local.includes(':') ? `[${local}]` : local}:${bound}` };
}

export function listenFailure(error: unknown): string {
  return FIXES[systemCode(error) ?? ''] ?? 'Check that BERTH_HOST is an address of this machine.';
}
