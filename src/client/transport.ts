import type { ErrorBody } from '../http/failure.ts';
import { ApiError } from './errors.ts';

export interface RequestOptions {
  json?: unknown;
  body?: RequestInit['body'];
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Abortable {
  signal?: AbortSignal;
}

/** Requests over fetch alone, so that it runs in a browser too. */
export class Transport {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #signal: AbortSignal | undefined;

  constructor(url: string, headers: Record<string, string>, signal?: AbortSignal) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new ApiError({
        code: 'invalid_input',
        message: 'url must be an address such as http://127.0.0.1:7420.',
      });
    }
    this.#signal = signal;
    this.#url = url.replace(/\/+$/, '');
    this.#headers = headers;
  }

  async send(method: string, path: string, options: RequestOptions = {}): Promise<Response> {
    const { json, body, query = {}, headers } = options;
    const signal = either(this.#signal, options.signal);
    const url = new URL(this.#url + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const response = await fetch(url, {
      method,
      headers: {
        ...this.#headers,
        ...(json !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: json === undefined ? body : JSON.stringify(json),
      duplex: 'half',
      // To be able to follow a redirect, fetch would keep all of a streamed body in memory.
      ...(body !== undefined && { redirect: 'error', window: null }),
      signal,
    }).catch((error: unknown) => this.#lost(error, options.signal));
    if (response.ok || response.status === 304) return response;
    const refusal = (await response.json().catch(() => undefined)) as Partial<ErrorBody> | undefined;
    signal?.throwIfAborted();
    const foreign = {
      code: 'unreachable',
      message: `${this.#url} answered ${response.status}, and not as Berth does.`,
    };
    throw new ApiError(refusal?.error?.code ? refusal.error : foreign, response.status);
  }

  async json<Reply>(method: string, path: string, options?: RequestOptions): Promise<Reply> {
    const response = await this.send(method, path, options);
    return (await response.json().catch((error: unknown) => this.#lost(error, options?.signal))) as Reply;
  }

  /** A reply of one JSON event a line. An event of the type `last` must end it. */
  async *events<Event extends { type: string }>(
    path: string,
    last: Event['type'],
    options: RequestOptions = {},
    method = 'POST',
  ): AsyncGenerator<Event> {
    const { body } = await this.send(method, path, options);
    try {
      for await (const line of lines(body)) {
        const event: Event | ({ type: 'error' } & ErrorBody) = JSON.parse(line);
        if ('error' in event) throw new ApiError(event.error);
        yield event;
        if (event.type === last) return;
      }
      throw new Error('the reply ended early');
    } catch (error) {
      this.#lost(error, options.signal);
    }
  }

  /**
   * A browser's WebSocket has no headers, so the user goes in the address and the key in the first frame.
   * With no key, the cookie serves.
   */
  socket(path: string, signal?: AbortSignal): { url: string; token?: string; signal?: AbortSignal } {
    const { authorization, 'x-berth-user': user, 'x-user-id': user_id } = this.#headers;
    const group_chat = this.#headers['x-berth-group-chat'];
    const query = new URLSearchParams(authorization ? { auth: 'frame' } : {});
    for (const [name, bytes] of Object.entries({ user, user_id, group_chat })) {
      if (bytes)
        query.set(name, new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
    }
    const url = `${this.#url.replace(/^http/i, 'ws')}${path}?${query}`;
    return { url, token: authorization?.replace('Bearer ', ''), signal: either(this.#signal, signal) };
  }

  #lost(error: unknown, signal: AbortSignal | undefined): never {
    this.#signal?.throwIfAborted();
    signal?.throwIfAborted();
    if (error instanceof ApiError) throw error;
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const detail = cause instanceof Error ? cause.message : String(cause);
    throw new ApiError({ code: 'unreachable', message: `No answer from Berth at ${this.#url} (${detail}).` });
  }
}

/** A path whose values stay data. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  if (values.some((value) => /^\.{0,2}$/.test(value))) {
    throw new ApiError({ code: 'invalid_input', message: 'A name cannot be empty, "." or "..".' });
  }
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** In Node 20, `AbortSignal.any` lets a timeout that nothing else holds be collected before it fires. */
const sources = new WeakMap<AbortSignal, AbortSignal[]>();

/** A signal that aborts when one of the two does. */
export function either(one?: AbortSignal, other?: AbortSignal): AbortSignal | undefined {
  if (!one || !other) return one ?? other;
  const joined = AbortSignal.any([one, other]);
  sources.set(joined, [one, other]);
  return joined;
}

async function* lines(body: Response['body']): AsyncGenerator<string> {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const [first = '', ...others] = piece.value.split('\n');
      const complete = [partial + first, ...others];
      partial = complete.pop() ?? '';
      yield* complete.filter(Boolean);
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}
