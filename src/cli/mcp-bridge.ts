import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { type ClientOptions, createClient } from '../client/index.ts';
import { BerthError } from '../core/errors.ts';
import { VERSION } from '../core/package.ts';

// How long to wait is for the client at the other end to decide.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Relays between standard streams and a daemon's /mcp. Each side speaks whichever revision it likes. */
export async function bridge(target: ClientOptions): Promise<void> {
  // Asked first, since this gives a bad key or address in Berth's own words.
  const { user, scopes } = await createClient(target).me();
  if (!user) {
    throw new BerthError('invalid_input', 'This key belongs to no user. Name one with --user.');
  }
  const headers = {
    authorization: `Bearer ${target.key}`,
    // A key that can act for an app's users must name even its owner.
    ...((target.user || scopes.includes('act_for_users')) && { 'x-berth-user': user.username }),
  };
  const url = new URL(`${target.url.replace(/\/+$/, '')}/mcp`);
  const daemon = new Client(
    { name: 'berth-mcp', version: VERSION },
    { versionNegotiation: { mode: 'auto' } },
  );
  await daemon.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
  serveStdio(() => relayTo(daemon));
  // Closing drops the calls under way, which ends their commands.
  process.stdin.once('end', () => void daemon.close());
}

function relayTo(daemon: Client): Server {
  const server = new Server(daemon.getServerVersion() ?? { name: 'berth', version: VERSION }, {
    capabilities: { tools: {}, prompts: {} },
    instructions: daemon.getInstructions(),
  });
  server.setRequestHandler('tools/list', async () => ({ tools: (await daemon.listTools()).tools }));
  server.setRequestHandler('prompts/list', async () => ({ prompts: (await daemon.listPrompts()).prompts }));
  server.setRequestHandler('prompts/get', ({ params }) =>
    daemon.getPrompt({ name: params.name, arguments: params.arguments }),
  );
  server.setRequestHandler('tools/call', ({ params }, { mcpReq: { signal, notify, _meta } }) =>
    daemon.callTool(
      { name: params.name, arguments: params.arguments },
      {
        signal,
        timeout: LONGEST_TIMEOUT_MS,
        onprogress(progress) {
          const progressToken = _meta?.progressToken;
          if (progressToken === undefined) return;
          notify({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(
            () => undefined,
          );
        },
      },
    ),
  );
  return server;
}
