import { EventEmitter, once } from 'node:events';
import type { Message } from './messages.ts';

export type ChatEvent =
  /** It is stored. An assistant's message takes the place of the deltas before it. */
  | { type: 'message'; message: Message }
  | { type: 'text' | 'reasoning'; delta: string }
  /** The deltas since the last message are void. */
  | { type: 'retry'; reason: string; wait_seconds: number }
  | { type: 'compacting' }
  /** The call runs, or runs again once it is approved. */
  | { type: 'call'; call_id: string }
  | { type: 'output'; call_id: string; delta: string }
  | { type: 'approval'; call_id: string; approval_id: string; link: string }
  /** No turn is running. */
  | { type: 'done' };

/** What happens in one turn. Readers pull, so a slow one holds up nothing and has no queue. */
export class Feed {
  #log: { index: number; event: ChatEvent }[] = [];
  #count = 0;
  #closed = false;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  push(event: ChatEvent): void {
    this.#log.push({ index: this.#count++, event });
    this.#changes.emit('change');
  }

  /** Drops what the stored messages have made needless. A reader who is behind skips it, but must learn of a retry. */
  settle(): void {
    this.#log = this.#log.filter(({ event }) => event.type === 'message' || event.type === 'retry');
  }

  close(): void {
    this.#closed = true;
    this.#changes.emit('change');
  }

  /** From the start of the turn to its end, without what led up to the message `after`. */
  async *read(after: number, signal: AbortSignal): AsyncGenerator<ChatEvent> {
    const known = (event: ChatEvent): boolean => event.type === 'message' && event.message.seq <= after;
    const lastReply = this.#log.findLast(
      ({ event }) => event.type === 'message' && event.message.role === 'assistant' && known(event),
    );
    for (let next = lastReply?.index ?? 0; ; ) {
      const fresh = this.#log.slice(this.#log.findLastIndex(({ index }) => index < next) + 1);
      next = this.#count;
      for (const { event } of fresh) if (!known(event)) yield event;
      if (next < this.#count) continue;
      if (this.#closed) return;
      await once(this.#changes, 'change', { signal });
    }
  }
}
