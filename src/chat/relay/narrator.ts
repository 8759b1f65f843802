import { clip } from '../../core/clip.ts';
import { BerthError } from '../../core/errors.ts';
import type { ChatEvent } from '../feed.ts';
import type { Message } from '../messages.ts';
import type { TokenUsage } from '../models/usage.ts';

export interface Piece {
  /** `aside` is what an app shows as thinking. */
  type: 'text' | 'aside';
  delta: string;
}

/** Tells a whole turn as one reply, for an app that knows nothing of tools or approvals. */
export class Narrator {
  /** All the text so far. */
  text = '';
  readonly usage: TokenUsage = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
  /** How much of the model's present reply has been told. */
  #told = 0;

  /** Throws if the turn has failed with nothing to show, so that the app reports an error. */
  tell(event: ChatEvent): Piece[] {
    switch (event.type) {
      case 'text':
        return this.#goOn(event.delta);
      case 'reasoning':
        return [{ type: 'aside', delta: event.delta }];
      case 'retry': {
        // What has been sent cannot be taken back.
        const begun = this.#told > 0;
        this.#told = 0;
        return begun ? this.#paragraph('(The model broke off, and begins again.)') : [];
      }
      case 'approval':
        return this.#paragraph(`A step needs approval: ${event.link}`);
      case 'message':
        return this.#message(event.message);
      default:
        return [];
    }
  }

  #message(message: Message): Piece[] {
    if (message.role === 'notice') {
      if (message.error && !this.text) throw new BerthError(message.error, message.text);
      return message.kind === 'summary' ? [] : this.#paragraph(`(${message.text})`);
    }
    if (message.role === 'tool' && message.name === 'present_file' && !message.error)
      return this.#paragraph(`(The file is at ${message.data?.path}.)`);
    if (message.role !== 'assistant') return [];
    // A reader who is behind gets the message without its deltas.
    const rest = this.#goOn(message.text.slice(this.#told));
    this.#told = 0;
    for (const field of ['input_tokens', 'cached_tokens', 'output_tokens'] as const)
      this.usage[field] += message.usage[field];
    const calls = message.tool_calls.map((call) => `\n${call.name} ${clip(call.arguments, 200)}\n`);
    return [...rest, ...calls.map((delta): Piece => ({ type: 'aside', delta }))];
  }

  #goOn(delta: string): Piece[] {
    if (!delta) return [];
    const pieces = this.#told === 0 ? this.#paragraph(delta) : this.#add(delta);
    this.#told += delta.length;
    return pieces;
  }

  #paragraph(text: string): Piece[] {
    return this.#add(this.text ? `\n\n${text}` : text);
  }

  #add(delta: string): Piece[] {
    this.text += delta;
    return [{ type: 'text', delta }];
  }
}
