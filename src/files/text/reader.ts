import type { OpenFile } from '../backend.ts';

const NOTHING: Buffer = Buffer.alloc(0);

/** A stream of bytes that can be looked into before it is consumed. It holds only what was asked for. */
export class Reader {
  /** How many bytes have been consumed. */
  position = 0;
  readonly #pieces: AsyncIterator<Buffer>;
  readonly #signal: AbortSignal | undefined;
  #held = NOTHING;
  #ended = false;

  constructor(pieces: AsyncIterable<Buffer>, signal?: AbortSignal) {
    this.#pieces = pieces[Symbol.asyncIterator]();
    this.#signal = signal;
  }

  /** The next `count` bytes, or fewer if the stream ends first. */
  async peek(count: number): Promise<Buffer> {
    const pieces = this.#held.length > 0 ? [this.#held] : [];
    for (let size = this.#held.length; size < count && !this.#ended; ) {
      this.#signal?.throwIfAborted();
      const next = await this.#pieces.next();
      if (next.done) this.#ended = true;
      else {
        pieces.push(next.value);
        size += next.value.length;
      }
    }
    this.#held = pieces.length > 1 ? Buffer.concat(pieces) : (pieces[0] ?? NOTHING);
    return this.#held.subarray(0, count);
  }

  /** Consumes bytes that `peek` has shown. */
  skip(count: number): void {
    this.#held = this.#held.subarray(count);
    this.position += count;
  }

  async close(): Promise<void> {
    await this.#pieces.return?.();
  }
}

export function readerOf(file: OpenFile, signal: AbortSignal): Reader {
  return new Reader(file.read(0, file.stat.size), signal);
}
