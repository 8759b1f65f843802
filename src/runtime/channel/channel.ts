import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import type { ByteStream } from '../../engine/engine.ts';
import { Call, type CallOptions, cancelled } from './call.ts';
import { encodeFrame, FrameDecoder, Kind } from './frames.ts';

export interface Request {
  op: string;
  [field: string]: unknown;
}

export interface ChannelEvents {
  /** The guest has stopped answering, as it does in a paused container. */
  onStall(): void;
  /** The channel ended without being closed from this side. */
  onBreak(cause: string): void;
}

const TICK_MS = 300;
const TICKS_BETWEEN_STALLS = 10;
const TICKS_TO_GIVE_UP = 100;
const UNSENT_BYTES = 64 * MIB;

/** Many calls to one guest over one byte stream. What the guest sends is untrusted. */
export class Channel {
  readonly #stream: ByteStream;
  readonly #events: ChannelEvents;
  readonly #decoder = new FrameDecoder();
  readonly #calls = new Map<number, Call>();
  readonly #silence = setTimeout(() => this.#onSilence(), TICK_MS).unref();
  #standing = 0;
  #silentTicks = 0;
  #lastNumber = 0;
  #open = true;

  constructor(stream: ByteStream, events: ChannelEvents) {
    this.#stream = stream;
    this.#events = events;
    stream.output.on('data', (piece: Buffer) => this.#receive(piece));
    void stream.ended.then((complaint) => this.#break(complaint || 'The stream ended.'));
  }

  get open(): boolean {
    return this.#open;
  }

  /** Those that somebody waits for. */
  get calls(): number {
    return this.#calls.size - this.#standing;
  }

  /** Sends before it returns, so a caller that has just seen `open` knows that the request went out. */
  async call(request: Request, options: CallOptions = {}): Promise<unknown> {
    if (options.signal?.aborted) throw cancelled();
    if (!this.#open) throw interrupted('The connection to the computer is closed.');
    if (this.#calls.size >= LIMITS.callsPerComputer || this.#stream.input.writableLength > UNSENT_BYTES) {
      throw new BerthError('rate_limited', 'This computer has too many calls running. Wait for some to end.');
    }
    if (this.calls === 0) this.#silence.refresh();

    const number = this.#request(request);
    const call = new Call((kind, payload) => this.#write(encodeFrame(number, kind, payload)), options);
    this.#calls.set(number, call);
    if (options.standing) this.#standing++;
    try {
      return await call.answer;
    } finally {
      this.#calls.delete(number);
      if (options.standing) this.#standing--;
    }
  }

  /** A question of Berth's own. As a standing call, it neither makes the computer busy nor keeps it awake. */
  glance(request: Request, seconds: number = LIMITS.usageSeconds): Promise<unknown> {
    return this.call(request, { standing: true, signal: AbortSignal.timeout(seconds * 1000) });
  }

  /** Each open call fails with `interrupted`, led by this sentence. */
  close(why: string, cause?: string): void {
    if (!this.#open) return;
    this.#open = false;
    clearTimeout(this.#silence);
    this.#stream.close();
    for (const call of this.#calls.values()) call.cancel(interrupted(why, cause));
  }

  #request(request: Request): number {
    this.#lastNumber = (this.#lastNumber % 0xffffffff) + 1;
    this.#write(encodeFrame(this.#lastNumber, Kind.request, JSON.stringify(request)));
    return this.#lastNumber;
  }

  #write(frame: Buffer): void {
    if (this.#open) this.#stream.input.write(frame);
  }

  #receive(piece: Buffer): void {
    if (!this.#open) return;
    this.#silentTicks = 0;
    this.#silence.refresh();
    try {
      for (const frame of this.#decoder.push(piece)) this.#calls.get(frame.call)?.receive(frame);
    } catch (error) {
      // The engine, too, writes here when it cannot start the guest.
      this.#break(`${error} It sent: ${JSON.stringify(piece.toString('utf8', 0, 300))}`);
    }
  }

  /** Silence is normal under a long command, so the guest is first asked for a sign of life. */
  #onSilence(): void {
    if (this.calls === 0) return;
    this.#silence.refresh();
    const ticks = this.#silentTicks++;
    if (ticks === 0) this.#request({ op: 'ping' });
    else if (ticks >= TICKS_TO_GIVE_UP) this.#break('The guest stopped answering.');
    else if (ticks % TICKS_BETWEEN_STALLS === 1) this.#events.onStall();
  }

  #break(cause: string): void {
    if (!this.#open) return;
    this.close('The connection to the computer broke.', cause);
    this.#events.onBreak(cause);
  }
}

function interrupted(why: string, cause?: string): BerthError {
  return new BerthError(
    'interrupted',
    `${why} The call had been sent, so it may have run in part or in full, and it was not sent again. ` +
      'Check its effects before you repeat it.',
    cause === undefined ? {} : { cause: new Error(cause) },
  );
}
