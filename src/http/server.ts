import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { systemCode } from '../core/errors.ts';
import type { createApp } from './app.ts';

const FIXES: Record<string, string> = {
  EADDRINUSE: 'Another program has that port. Stop it, or choose another with BERTH_PORT.',
  EACCES: 'Ports below 1024 need root. Choose another with BERTH_PORT.',
};

export async function listen(
  app: ReturnType<typeof createApp>,
  host: string,
  port: number,
): Promise<{ server: Server; url: string }> {
  const server = createServer(
    // A large upload may take any time; and a proxy must never reuse a connection just as Node closes it.
    { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: 75_000, keepAlive: true },
    getRequestListener(app.fetch),
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const fix = FIXES[systemCode(error) ?? ''] ?? 'Check that BERTH_HOST is an address of this machine.';
    throw new Error(`Cannot listen on ${host}:${port}. ${fix}`);
  }
  const address = server.address();
  const bound = typeof address === 'object' && address ? address.port : port;
  const local = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return { server, url: `http://${local.includes(':') ? `[${local}]` : local}:${bound}` };
}
