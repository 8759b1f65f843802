import { isIP, type LookupFunction } from 'node:net';
import type { SecureContext } from 'node:tls';
import {
  type FetchLike,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { Agent, fetch, type RequestInit as UndiciInit } from 'undici';
import { LIMITS, MIB } from '../core/limits.ts';
import { Fault } from './fault.ts';

export interface Way {
  /** Throws unless the member may reach this address, and gives the only IP addresses that may be dialled. */
  resolve(url: URL, signal: AbortSignal): Promise<string[]>;
  trust: SecureContext | undefined;
}

/** The `data` of an error that stands in for a missing answer. */
export const UNANSWERED = 'berth/unanswered';

const GOODBYE_MS = 2000;
const LONGEST_CALL_MS = LIMITS.maxTimeoutSeconds * 1000 + GOODBYE_MS;

/** Streamable HTTP from the daemon's own place on the network, so each request is checked as a fetch is. */
export class RemoteTransport extends StreamableHTTPClientTransport {
  readonly #agent: Agent;
  #closed = false;

  constructor(url: URL, headers: Record<string, string>, way: Way, onFault: (fault: unknown) => void) {
    let addresses: string[] = [];
    const lookup: LookupFunction = (_name, _options, answer) =>
      process.nextTick(
        answer,
        null,
        addresses.map((address) => ({ address, family: isIP(address) })),
      );
    const agent = new Agent({
      autoSelectFamily: true,
      connect: { lookup, secureContext: way.trust },
      // Each call has a timeout of its own.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    const checkedFetch: FetchLike = async (target, init = {}) => {
      // The stream for what a server says unasked, which Berth has no use for.
      if (init.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
        return new Response(null, { status: 405 });
      if (new URL(target).origin !== url.origin) throw new Fault('it redirects to another site');
      const signal = init.signal ?? AbortSignal.timeout(GOODBYE_MS);
      addresses = await way.resolve(url, signal);
      const reply = await fetch(target, { ...(init as UndiciInit), dispatcher: agent, redirect: 'manual' });
      const body = reply.body && bounded(reply.body.getReader(), (fault) => signal.aborted || onFault(fault));
      return new Response(body, { status: reply.status, headers: [...reply.headers] });
    };
    super(url, { requestInit: { headers }, fetch: checkedFetch, redirectPolicy: 'same-origin' });
    this.#agent = agent;
  }

  /** The SDK would leave a call to time out when its stream ends with no answer. It ignores a second answer. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || message.method !== 'tools/call') return super.send(message, options);
    const error = { code: INTERNAL_ERROR, message: 'its reply ended with no answer', data: UNANSWERED };
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    // Under the 2025 revisions the stream of a cancelled call would stay open for as long as the server likes.
    const requestSignal = options?.requestSignal ?? AbortSignal.timeout(LONGEST_CALL_MS);
    return super.send(message, { ...options, requestSignal, onRequestStreamEnd });
  }

  override async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    const timer = setTimeout(() => void this.#agent.destroy(), GOODBYE_MS).unref();
    await this.terminateSession().catch(() => undefined);
    clearTimeout(timer);
    await super.close();
    await this.#agent.destroy();
  }
}

/** The SDK would read a body of any size, and would leave a call to time out after a broken one. */
function bounded(
  source: Pick<ReadableStreamDefaultReader<Uint8Array>, 'read' | 'cancel'>,
  onFault: (fault: unknown) => void,
): ReadableStream<Uint8Array> {
  let size = 0;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await source.read().catch((error: unknown) => {
        onFault(new Fault('its reply broke off'));
        throw error;
      });
      if (done) return controller.close();
      size += value.length;
      if (size <= LIMITS.connectorMessageBytes) return controller.enqueue(value);
      const fault = new Fault(`it sent a message of over ${LIMITS.connectorMessageBytes / MIB} MiB`);
      onFault(fault);
      await source.cancel();
      throw fault;
    },
    cancel: () => source.cancel(),
  });
}
