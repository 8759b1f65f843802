import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { newId } from '../../core/ids.ts';
import { LIMITS } from '../../core/limits.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';
import { Cancellations } from './cancellations.ts';
import type { Exchange, McpParts } from './server.ts';

const SESSION_HEADER = 'mcp-session-id';

/** Streamable HTTP with no state: each request gets a server of its own, for the caller as they are now. */
export function mcpRoutes(parts: McpParts): Route[] {
  const cancellations = new Cancellations();
  const exchanges = new WeakMap<object, Exchange>();
  let loading: ReturnType<typeof loadHandler> | undefined;

  const post = route({
    method: 'POST',
    path: '/mcp',
    needs: 'identified',
    discovery: true,
    body: z.unknown(),
    bodyBytes: () => LIMITS.contentBodyBytes,
    async handle({ principal, body, incoming, outgoing, signal }) {
      loading ??= loadHandler(exchanges, parts);
      const handler = await loading;
      const methods = [body].flat().map((message) => String(Object(message).method));
      // The SDK passes this object through untouched, which is how the server finds its exchange.
      const authInfo = { token: '', clientId: '', scopes: [] };
      const client = JSON.stringify([
        principal.credential?.id,
        principal.user?.id,
        incoming.headers[SESSION_HEADER],
      ]);
      const origin = { ...originOf(incoming), surface: 'mcp' } as const;
      const greets = methods.includes('initialize') || methods.includes('server/discover');
      exchanges.set(authInfo, {
        principal,
        origin,
        signal,
        // Built here, since the SDK would turn a refusal into an internal error with no words.
        instructions: greets ? await parts.prompts.instructions(principal, origin) : undefined,
        cancellations: cancellations.of(client),
      });
      const response = await handler.fetch(requestOf(incoming, signal), { authInfo, parsedBody: body });
      // Nothing is kept under this id. It only tells apart the request ids of two clients that share a key.
      if (methods.includes('initialize') && response.ok) outgoing.setHeader(SESSION_HEADER, newId());
      return send(response, outgoing, signal);
    },
  });

  const refusals = (['GET', 'DELETE'] as const).map((method) =>
    route({
      method,
      path: '/mcp',
      needs: 'identified',
      discovery: true,
      async handle({ outgoing }) {
        outgoing.writeHead(405, { allow: 'POST' }).end();
        return undefined;
      },
    }),
  );
  return [post, ...refusals];
}

/** On first use, since the SDK is slow to load and many boxes never speak MCP. */
async function loadHandler(exchanges: WeakMap<object, Exchange>, parts: McpParts) {
  const { createMcpHandler } = await import('@modelcontextprotocol/server');
  const { serverFor } = await import('./server.ts');
  return createMcpHandler(
    ({ authInfo }) => {
      const exchange = authInfo && exchanges.get(authInfo);
      if (!exchange) throw new Error('A request reached the MCP server without its caller.');
      return serverFor(exchange, parts);
    },
    { onerror: (error) => parts.log.debug({ cause: error.message }, 'MCP request refused') },
  );
}

/** The body has been read, and the key is none of the SDK's business. */
function requestOf({ headers }: IncomingMessage, signal: AbortSignal): Request {
  const needed = Object.entries(headers).filter(([name]) => /^(mcp-|accept$|content-type$)/.test(name));
  return new Request('http://berth/mcp', {
    method: 'POST',
    headers: needed.map(([name, value]) => [name, String(value)]),
    signal,
  });
}

async function send(response: Response, outgoing: ServerResponse, signal: AbortSignal): Promise<undefined> {
  outgoing.statusCode = response.status;
  for (const [name, value] of response.headers) outgoing.setHeader(name, value);
  if (!response.headers.get('content-type')?.includes('text/event-stream')) {
    outgoing.end(await response.text());
    return;
  }
  for await (const piece of response.body ?? []) {
    if (!outgoing.write(piece)) await once(outgoing, 'drain', { signal });
  }
  outgoing.end();
}
