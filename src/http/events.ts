import { once } from 'node:events';
import type { ServerResponse } from 'node:http';

export const EVENTS_TYPE = 'application/x-ndjson';
const HEARTBEAT_MS = 15_000;

interface Framing {
  type: string;
  before: string;
  after: string;
  heartbeat: string;
}

const LINES: Framing = { type: EVENTS_TYPE, before: '', after: '\n', heartbeat: '\n' };
export const SERVER_SENT: Framing = {
  type: 'text/event-stream',
  before: 'data: ',
  after: '\n\n',
  heartbeat: ':\n\n',
};

/**
 * A reply of one JSON event a line. It begins with the first event, so an earlier failure still gets its
 * HTTP status; a later one becomes a last line in the usual error format.
 */
export class EventStream<Event extends object> {
  readonly #outgoing: ServerResponse;
  readonly #signal: AbortSignal;
  readonly #framing: Framing;

  constructor(outgoing: ServerResponse, signal: AbortSignal, framing = LINES) {
    this.#outgoing = outgoing;
    this.#signal = signal;
    this.#framing = framing;
    // Proxies and clients drop a reply that stays silent, so an empty line goes out now and then.
    const heartbeat = setInterval(() => this.#write(framing.heartbeat), HEARTBEAT_MS);
    outgoing.once('close', () => clearInterval(heartbeat));
  }

  send(event: Event): void {
    this.#write(this.#framing.before + JSON.stringify(event) + this.#framing.after);
  }

  /** For an event that a reader who has stalled or left can do without. */
  offer(event: Event): void {
    if (!this.#signal.aborted && !this.#outgoing.writableNeedDrain) this.send(event);
  }

  /** Resolves once the reader has caught up. */
  async drained(): Promise<void> {
    if (this.#outgoing.writableNeedDrain) await once(this.#outgoing, 'drain', { signal: this.#signal });
  }

  end(event: Event): undefined {
    this.send(event);
    this.#outgoing.end();
  }

  #write(line: string): void {
    if (this.#outgoing.writableEnded) return;
    if (!this.#outgoing.headersSent) {
      this.#outgoing.setHeader('content-type', this.#framing.type).setHeader('x-accel-buffering', 'no');
    }
    this.#outgoing.write(line);
  }
}
