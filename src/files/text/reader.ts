import type { OpenFile } from '../backend.ts';

const NOTHING: Buffer = Buffer.alloc(0);

/**
 * A stream of bytes that can be looked into before it is consumed. It holds only what was asked for, and its source
 * may reuse one buffer: what `peek` gives is good until the next `peek` of more than is held.
 */
export class Reader {
  /** How many bytes have been consumed. */
  position = 0;
  /** Of the whole stream, if that is known. */
  readonly size: number | undefined;
  readonly #pieces: AsyncIterator<Buffer>;
  readonly #signal: AbortSignal | undefined;
  #held = NOTHING;
  #ended = false;

  constructor(pieces: AsyncIterable<Buffer>, signal?: AbortSignal, size?: number) {
    this.size = size;
    this.#pieces = pieces[Symbol.asyncIterator]();
    this.#signal = signal;
  }

  /** The next `count` bytes, or fewer if the stream ends first. */
  async peek(count: number): Promise<Buffer> {
    const pieces = this.#held.length > 0 ? [this.#held] : [];
    for (let size = this.#held.length; size < count && !this.#ended; ) {
      this.#signal?.throwIfAborted();
      const last = pieces.pop();
      if (last) pieces.push(Buffer.from(last));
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

  /** Whatever comes next, in whole units, without a copy where that can be. Empty at the end. */
  async peekSome(unitBytes: number): Promise<Buffer> {
    const first = await this.peek(unitBytes);
    const { length } = this.#held;
    return length < unitBytes ? first : this.#held.subarray(0, length - (length % unitBytes));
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
  const { size } = file.stat;
  return new Reader(file.read(0, size, { reuse: true }), signal, size);
}
