import type { IncomingMessage, ServerResponse } from 'node:http';

/** Never with credentials: a page of another origin brings a key, and cannot use the cookie. */
export function allowOrigin(outgoing: ServerResponse, origin: string): void {
  outgoing
    .setHeader('access-control-allow-origin', origin)
    .setHeader('access-control-expose-headers', '*')
    .setHeader('vary', 'origin');
}

export function answerPreflight({ headers }: IncomingMessage, outgoing: ServerResponse): void {
  outgoing
    .writeHead(204, {
      'access-control-allow-methods': 'GET, POST, PUT, PATCH, DELETE',
      'access-control-allow-headers': headers['access-control-request-headers'] ?? 'authorization',
      'access-control-allow-private-network': 'true',
      'access-control-max-age': '600',
    })
    .end();
}
