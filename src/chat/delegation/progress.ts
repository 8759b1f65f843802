import { clip } from '../../core/clip.ts';
import { oneLine } from '../../core/one-line.ts';
import type { ChatEvent } from '../feed.ts';
import type { Turn } from '../turn.ts';

const STEP_CHARACTERS = 200;

/** Shows a delegated agent's steps and approvals in its caller's stream, as those of the call that delegated. */
export class Progress {
  readonly #turn: Turn;
  readonly #call: string;
  readonly #waiting = new Set<string>();

  constructor(turn: Turn, call: string) {
    this.#turn = turn;
    this.#call = call;
  }

  pass(agent: string, event: ChatEvent): void {
    const { feed, waitingBelow } = this.#turn;
    if (event.type === 'approval') {
      this.#waiting.add(event.call_id);
      waitingBelow.add(this.#call);
      feed.push({ ...event, call_id: this.#call });
    }
    if (event.type === 'call') this.#goOn(event.call_id);
    if (event.type === 'done') for (const id of this.#waiting) this.#goOn(id);
    if (event.type !== 'message') return;
    const { message } = event;
    if (message.role === 'tool') this.#goOn(message.call_id);
    for (const call of message.role === 'assistant' ? message.tool_calls : []) {
      const step = oneLine(clip(`${agent}: ${call.name} ${call.arguments}`, STEP_CHARACTERS));
      feed.push({ type: 'output', call_id: this.#call, delta: `${step}\n` });
    }
  }

  #goOn(id: string): void {
    if (!this.#waiting.delete(id) || this.#waiting.size > 0) return;
    this.#turn.waitingBelow.delete(this.#call);
    this.#turn.feed.push({ type: 'call', call_id: this.#call });
  }
}
