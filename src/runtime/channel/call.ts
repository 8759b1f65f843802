import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { KIB } from '../../core/limits.ts';
import { type Frame, Kind, MAX_PAYLOAD_BYTES, WINDOW_BYTES } from './frames.ts';

export type StreamName = 'stdout' | 'stderr';
export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface CallOptions {
  signal?: AbortSignal;
  /** Runs once the request is on its way. */
  onSent?: () => void;
  /** It stays open while nobody waits for it, so it does not make the computer busy. */
  standing?: boolean;
  input?: Bytes;
  /** The guest sends more only as these promises resolve. */
  onOutput?: (stream: StreamName, data: Buffer) => Promise<void>;
}

const INPUT_PIECE_BYTES = 64 * KIB;

// The guest may not speak for the daemon, so it has no code such as `unauthenticated`.
const failureSchema = z.object({
  code: z
    .enum(['invalid_input', 'not_found', 'conflict', 'read_only', 'too_large', 'rate_limited', 'disk_full'])
    .or(z.literal('internal')),
  message: z.string().transform((text) => text.slice(0, 5000)),
});

/** One request to the guest, with its input, its output and its answer. */
export class Call {
  readonly answer: Promise<unknown>;
  readonly #send: (kind: number, payload?: Uint8Array) => void;
  readonly #options: CallOptions;
  #resolve!: (result: unknown) => void;
  #reject!: (error: unknown) => void;
  #settled = false;

  #inputCredit = WINDOW_BYTES;
  #onCredit: (() => void) | undefined;
  #output: { stream: StreamName; pieces: Buffer[] }[] = [];
  #outputBytes = 0;
  #delivering: Promise<void> | undefined;

  constructor(send: (kind: number, payload?: Uint8Array) => void, options: CallOptions) {
    this.#send = send;
    this.#options = options;
    this.answer = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    options.signal?.addEventListener('abort', this.#abort);
    options.onSent?.();
    if (options.input) this.#sendInput(options.input).catch((error) => this.cancel(error));
  }

  /** Throws if the guest breaks the protocol. */
  receive({ kind, payload }: Frame): void {
    if (kind === Kind.result) {
      const result: unknown = JSON.parse(payload.toString());
      this.#afterOutput(() => this.#resolve(result));
    } else if (kind === Kind.failure) {
      const { code, message } = failureSchema.parse(JSON.parse(payload.toString()));
      this.#afterOutput(() => this.#reject(new BerthError(code, message)));
    } else if (kind === Kind.credit) {
      this.#inputCredit = Math.min(WINDOW_BYTES, this.#inputCredit + payload.readUInt32BE(0));
      this.#onCredit?.();
    } else if (kind === Kind.stdout || kind === Kind.stderr) {
      this.#queueOutput(kind === Kind.stdout ? 'stdout' : 'stderr', payload);
    } else {
      throw new Error(`A frame of kind ${kind} is not one that a guest sends.`);
    }
  }

  cancel(error: unknown): void {
    if (this.#settled) return;
    this.#send(Kind.cancel);
    this.#output = [];
    this.#settle();
    this.#reject(error);
  }

  readonly #abort = (): void => this.cancel(cancelled());

  #settle(): void {
    this.#settled = true;
    this.#options.signal?.removeEventListener('abort', this.#abort);
    this.#onCredit?.();
  }

  #afterOutput(finish: () => void): void {
    const settle = (): void => {
      this.#settle();
      finish();
    };
    if (this.#delivering) void this.#delivering.then(settle);
    else settle();
  }

  async #sendInput(input: Bytes): Promise<void> {
    for await (const data of input) {
      for (let offset = 0; offset < data.length; offset += INPUT_PIECE_BYTES) {
        while (this.#inputCredit <= 0 && !this.#settled) {
          await new Promise<void>((resolve) => {
            this.#onCredit = resolve;
          });
        }
        if (this.#settled) return;
        const piece = data.subarray(offset, offset + INPUT_PIECE_BYTES);
        this.#inputCredit -= piece.length;
        this.#send(Kind.input, piece);
      }
    }
    this.#send(Kind.end);
  }

  #queueOutput(stream: StreamName, data: Buffer): void {
    this.#outputBytes += data.length;
    // A command's last pipeful may overrun the window, but by no more than this.
    if (data.length === 0 || this.#outputBytes > WINDOW_BYTES + MAX_PAYLOAD_BYTES) {
      throw new Error('The guest sent output that it had no credit for.');
    }
    const last = this.#output.at(-1);
    if (last?.stream === stream) last.pieces.push(data);
    else this.#output.push({ stream, pieces: [data] });
    this.#delivering ??= this.#deliver().catch((error) => this.cancel(error));
  }

  async #deliver(): Promise<void> {
    for (let next = this.#output.shift(); next; next = this.#output.shift()) {
      const data = Buffer.concat(next.pieces);
      await this.#options.onOutput?.(next.stream, data);
      this.#outputBytes -= data.length;
      const count = Buffer.allocUnsafe(4);
      count.writeUInt32BE(data.length);
      this.#send(Kind.credit, count);
    }
    this.#delivering = undefined;
  }
}

export function cancelled(): BerthError {
  return new BerthError('cancelled', 'The caller stopped waiting.');
}
