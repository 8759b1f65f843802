import type { StreamName } from '../runtime/channel/call.ts';
import type { LiveOutput } from '../runtime/commands.ts';
import type { Scrubber } from './scrub.ts';
import { ScrubStream, WORD_PATIENCE_MS } from './scrub-stream.ts';

/** Long enough for the rest of a line that a pipe has split, and too short to see at a prompt. */
const LINE_PATIENCE_MS = 20;

/** Stands between a command and whoever watches it. Bytes that are not hidden pass exactly as they came. */
export class ScrubbedLive implements LiveOutput {
  readonly #live: LiveOutput;
  readonly #streams: Record<StreamName, ScrubStream>;
  readonly #timers: Partial<Record<StreamName, NodeJS.Timeout>> = {};

  constructor(live: LiveOutput, scrubber: () => Scrubber) {
    this.#live = live;
    this.#streams = { stdout: new ScrubStream(scrubber), stderr: new ScrubStream(scrubber) };
  }

  get hidden(): number {
    return this.#streams.stdout.count + this.#streams.stderr.count;
  }

  onStart(processId: string): void {
    this.#live.onStart(processId);
  }

  readonly onOutput = async (name: StreamName, data: Buffer): Promise<void> => {
    const stream = this.#streams[name];
    clearTimeout(this.#timers[name]);
    stream.binary ||= data.includes(0);
    await this.#send(name, stream.push(data.toString('latin1')));
    this.#later(name, LINE_PATIENCE_MS, () => {
      const text = stream.pause();
      this.#later(name, WORD_PATIENCE_MS, () => stream.flush());
      return text;
    });
  };

  /** Call it however the command ended. */
  end(): void {
    for (const name of ['stdout', 'stderr'] as const) {
      clearTimeout(this.#timers[name]);
      this.#sendRest(name, this.#streams[name].flush());
    }
  }

  #later(name: StreamName, delayMs: number, take: () => string): void {
    if (this.#streams[name].holds)
      this.#timers[name] = setTimeout(() => this.#sendRest(name, take()), delayMs);
  }

  /** It fails only when the reader has gone, which ends the command by another way. */
  #sendRest(name: StreamName, text: string): void {
    this.#send(name, text).catch(() => undefined);
  }

  async #send(name: StreamName, text: string): Promise<void> {
    if (text) await this.#live.onOutput(name, Buffer.from(text, 'latin1'));
  }
}
