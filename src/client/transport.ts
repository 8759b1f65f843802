import type { ErrorCode } from '../core/errors.ts';
import type { ErrorBody } from '../http/failure.ts';

/** A refusal by the daemon, or `unreachable`. Later versions may add codes. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: ErrorCode | 'unreachable' | (string & {});
  readonly status: number | undefined;
  readonly details: Record<string, unknown> | undefined;

  constructor(error: { code: string; message: string; details?: Record<string, unknown> }, status?: number) {
    super(error.message);
    this.code = error.code;
    this.status = status;
    this.details = error.details;
  }
}

export interface RequestOptions {
  json?: unknown;
  body?: RequestInit['body'];
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Requests with a key, over fetch alone, so that it runs in a browser too. */
export class Transport {
  readonly #url: string;
  readonly #headers: Record<string, string>;

  constructor(url: string, headers: Record<string, string>) {
    this.#url = url.replace(/\/+$/, '');
    this.#headers = headers;
  }

  async send(method: string, path: string, options: RequestOptions = {}): Promise<Response> {
    const { json, body, query = {}, headers, signal } = options;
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
    }).catch((error: unknown) => this.#lost(error, signal));
    if (response.ok || response.status === 304) return response;
    const refusal = (await response.json().catch(() => undefined)) as Partial<ErrorBody> | undefined;
    const foreign = {
      code: 'unreachable',
      message: `${this.#url} answered ${response.status}, and not as Berth does.`,
    };
    throw new ApiError(refusal?.error?.code ? refusal.error : foreign, response.status);
  }

  async json<Reply>(method: string, path: string, options?: RequestOptions): Promise<Reply> {
    return (await (await this.send(method, path, options)).json()) as Reply;
  }

  /** A reply of one JSON event a line. An event of the type `last` must end it. */
  async *events<Event extends { type: string }>(
    path: string,
    last: Event['type'],
    options: RequestOptions = {},
  ): AsyncGenerator<Event> {
    const { body } = await this.send('POST', path, options);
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

  #lost(error: unknown, signal: AbortSignal | undefined): never {
    if (signal?.aborted || error instanceof ApiError) throw error;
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
