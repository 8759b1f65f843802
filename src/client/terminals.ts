import type { PreviewLink } from '../http/previews/previews.ts';
import type { TerminalRequest } from '../http/routes/terminals.ts';
import type { ListeningPort } from '../runtime/ports.ts';
import type { Size, TerminalStatus } from '../runtime/terminals/terminal.ts';
import { ApiError } from './errors.ts';
import { path, type Transport } from './transport.ts';

/** The part of the standard WebSocket that is used. The `ws` package has it too. */
interface Socket {
  binaryType: string;
  send(data: string | Uint8Array): void;
  close(): void;
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
}

export interface AttachOptions {
  /** First the scrollback, then live output. The shell is slowed while too many of these promises are open. */
  onData(data: Uint8Array): unknown;
  /** For Node 20, which has none of its own: the class from the `ws` package. */
  WebSocket?: new (
    url: string,
  ) => Socket;
  signal?: AbortSignal;
}

export interface AttachedTerminal {
  write(keys: string | Uint8Array): void;
  resize(size: Size): void;
  /** Leaves the shell running. */
  detach(): void;
  /** The shell's exit code, or null after `detach`. Rejects if the terminal was refused or lost. */
  readonly closed: Promise<number | null>;
}

const PIECE_BYTES = 65_536;
const UNDRAWN_BYTES = 262_144;

export function terminalsApi(http: Transport) {
  return {
    terminals: {
      create: (json: TerminalRequest = {}) => http.json<TerminalStatus>('POST', '/v1/terminals', { json }),
      list: () => http.json<{ terminals: TerminalStatus[] }>('GET', '/v1/terminals'),
      get: (id: string) => http.json<TerminalStatus>('GET', path`/v1/terminals/${id}`),
      close: (id: string) => http.json<object>('DELETE', path`/v1/terminals/${id}`),
      attach: (id: string, options: AttachOptions) => attach(http, id, options),
    },
    previews: {
      ports: () => http.json<{ ports: ListeningPort[] }>('GET', '/v1/ports'),
      /** A link that lets one browser in. */
      open: (json: { port: number; path?: string }) =>
        http.json<PreviewLink>('POST', '/v1/previews', { json }),
      close: (port: number) => http.json<object>('DELETE', `/v1/previews/${port}`),
    },
  };
}

function attach(http: Transport, id: string, options: AttachOptions): AttachedTerminal {
  const { onData, WebSocket = (globalThis as Pick<AttachOptions, 'WebSocket'>).WebSocket } = options;
  const { url, token, signal } = http.socket(path`/v1/terminals/${id}/socket`, options.signal);
  signal?.throwIfAborted();
  if (!WebSocket) {
    throw new ApiError({
      code: 'invalid_input',
      message: "Pass the ws package's class as the option WebSocket.",
    });
  }
  const socket = new WebSocket(url);
  socket.binaryType = 'arraybuffer';
  let early: (string | Uint8Array)[] | undefined = token ? [JSON.stringify({ type: 'auth', token })] : [];
  const send = (frame: string | Uint8Array): void => void (early ? early.push(frame) : socket.send(frame));
  socket.addEventListener('open', () => {
    for (const frame of early ?? []) socket.send(frame);
    early = undefined;
  });

  let undrawn = 0;
  function countUndrawn(bytes: number): void {
    const wasFull = undrawn > UNDRAWN_BYTES;
    undrawn += bytes;
    if (wasFull !== undrawn > UNDRAWN_BYTES) send(JSON.stringify({ type: wasFull ? 'resume' : 'pause' }));
  }

  let detach!: () => void;
  let abort!: () => void;
  const closed = new Promise<number | null>((resolve, reject) => {
    detach = () => resolve(null);
    abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    const lost = (): void =>
      reject(new ApiError({ code: 'unreachable', message: 'The connection to the terminal was lost.' }));
    socket.addEventListener('error', lost);
    socket.addEventListener('close', lost);
    socket.addEventListener('message', async ({ data }) => {
      try {
        if (typeof data === 'string') {
          const event = JSON.parse(data);
          if (event.type === 'exit') resolve(event.exit_code);
          if (event.type === 'error') reject(new ApiError(event.error));
          return;
        }
        const bytes = new Uint8Array(data as ArrayBuffer);
        countUndrawn(bytes.length);
        await onData(bytes);
        countUndrawn(-bytes.length);
      } catch (error) {
        reject(error);
      }
    });
  });
  function hangUp(): void {
    signal?.removeEventListener('abort', abort);
    socket.close();
  }
  closed.then(hangUp, hangUp);

  return {
    write(keys) {
      const bytes = typeof keys === 'string' ? new TextEncoder().encode(keys) : keys;
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) send(bytes.subarray(at, at + PIECE_BYTES));
    },
    resize: ({ cols, rows }) => send(JSON.stringify({ type: 'resize', cols, rows })),
    detach,
    closed,
  };
}
