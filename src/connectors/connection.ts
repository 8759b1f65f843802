import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { systemCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { VERSION } from '../core/package.ts';
import { Fault } from './fault.ts';
import { jsonOf } from './json.ts';
import type { ListedTool } from './listing.ts';
import { UNANSWERED } from './remote-transport.ts';

export { RemoteTransport } from './remote-transport.ts';
export { ChannelTransport } from './stdio-transport.ts';

/** A server's answer to a call: a result, or a refusal in its own words. */
export type Answer = Pick<CallToolResult, 'content' | 'structuredContent' | 'isError'>;

const START_MS = LIMITS.connectorStartSeconds * 1000;
const PING_MS = 10_000;
// Loose, so that one malformed tool does not cost the rest.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().max(4096).nullish() });

/** MCP with one server. Import this on first use: the SDK is slow to load. */
export class Connection {
  readonly #client: Client;
  readonly #transport: Transport;

  constructor(transport: Transport, remote: boolean) {
    this.#transport = transport;
    this.#client = new Client(
      { name: 'berth', version: VERSION },
      {
        // Some servers on standard streams exit when they are asked anything before `initialize`.
        versionNegotiation: { mode: remote ? 'auto' : 'legacy' },
        // It would send the call again.
        inputRequired: { autoFulfill: false },
        logger: {},
      },
    );
  }

  open(signal: AbortSignal): Promise<void> {
    return this.#client.connect(this.#transport, { signal, timeout: START_MS }).catch(asFault);
  }

  async tools(signal: AbortSignal): Promise<unknown[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    let tools: unknown[] = [];
    let size = 0;
    let cursor: string | undefined;
    for (let pages = 0; pages < LIMITS.connectorListPages; pages++) {
      const page = await this.#client
        .request({ method: 'tools/list', params: { cursor } }, pageSchema, { signal, timeout: START_MS })
        .catch(asFault);
      tools = tools.concat(page.tools);
      size += jsonOf(page.tools)?.length ?? Infinity;
      if (tools.length > LIMITS.connectorListedTools || size > LIMITS.connectorMessageBytes) break;
      if (!page.nextCursor) return tools;
      cursor = page.nextCursor;
    }
    throw new Fault('its list of tools is too long');
  }

  /** True if a remote server has forgotten this session. Finding that out from a call would mean sending it twice. */
  async isForgotten(signal: AbortSignal): Promise<boolean> {
    if (this.#transport.sessionId === undefined) return false;
    return this.#client.ping({ signal, timeout: PING_MS }).then(
      () => false,
      (error: unknown) => error instanceof SdkHttpError,
    );
  }

  async call(
    tool: ListedTool,
    input: Record<string, unknown>,
    seconds: number,
    signal: AbortSignal,
  ): Promise<Answer> {
    const name = tool.original;
    // Given a definition, the SDK never retries, and compiles no schema of the server's.
    const toolDefinition = { name, inputSchema: { ...tool.mirrored, type: 'object' as const } };
    try {
      return await this.#client.callTool(
        { name, arguments: input },
        { signal, timeout: seconds * 1000, toolDefinition },
      );
    } catch (error) {
      if (!(error instanceof ProtocolError)) return asFault(error);
      if (error.data === UNANSWERED) throw new Fault(error.message);
      return { isError: true, content: [{ type: 'text', text: error.message }] };
    }
  }

  close(): void {
    this.#transport.close().catch(() => undefined);
  }
}

function asFault(error: unknown): never {
  // The SDK wraps what a transport throws.
  for (let cause = error, depth = 0; cause instanceof Error && depth < 5; depth++) {
    if (cause instanceof Fault || cause.name === 'BerthError') throw cause;
    const code = cause instanceof SdkError ? undefined : systemCode(cause);
    if (code) throw new Fault(`it could not be reached (${code})`);
    cause = cause.cause ?? Object(Object(cause).data).cause;
  }
  if (error instanceof SdkHttpError) {
    const advice = [401, 403].includes(error.status) ? '; check the token in its headers' : '';
    throw new Fault(`it answered HTTP ${error.status}${advice}`);
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
    throw new Fault('it did not answer in time');
  throw new Fault(`its answer could not be used (${error instanceof Error ? error.message : error})`);
}
