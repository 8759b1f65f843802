import { hash } from 'node:crypto';
import { clip } from '../../core/clip.ts';
import { LIMITS } from '../../core/limits.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Chat } from '../chat.ts';
import type { Composer, Draft } from '../compose.ts';
import type { NewEntry } from '../messages.ts';
import type { TokenUsage } from '../models/usage.ts';
import { notice } from '../notices.ts';
import type { ConversationStore } from '../store.ts';
import type { Turns } from '../turns.ts';
import { Narrator, type Piece } from './narrator.ts';
import { type Line, Threads } from './threads.ts';

export interface Exchange {
  agent: string;
  /** The app's system text. */
  briefing: string;
  history: Line[];
  draft: Draft;
  /** The app shows nothing until the reply is whole, so it must not wait for an approval. */
  atOnce: boolean;
  signal: AbortSignal;
  onPiece(piece: Piece): Promise<void> | void;
}

interface Parts {
  chat: Chat;
  composer: Composer;
  turns: Turns;
  store: ConversationStore;
}

const BATCH_CHARACTERS = 250_000;
/** What a short message costs all the same. */
const LEAST_CHARACTERS = 1000;
const NO_USAGE = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };

/** Lets a chat app, which sends its whole history each time, talk to a member's agent. */
export class Relay {
  readonly #parts: Parts;
  readonly #threads = new Threads();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async answer(principal: Principal, exchange: Exchange): Promise<{ text: string; usage: TokenUsage }> {
    const { chat, turns } = this.#parts;
    const { agent, history, draft, signal } = exchange;
    const user_id = userOf(principal).id;
    const owner = [user_id, agent];
    const thread = await this.#threads.take(owner, history);
    const known = thread && (await this.#resume(principal, thread.conversation, signal));
    const id = known ? thread.conversation : await this.#begin(principal, agent, history);

    const briefing = hash('sha256', exchange.briefing);
    if (exchange.briefing && !(known && thread.briefing === briefing)) {
      const text = clip(exchange.briefing, LIMITS.briefingCharacters);
      turns.note({ id, user_id }, notice('answer', text, `The user's chat app asks this of you:\n${text}`));
    }

    const { seq } = await chat.send(principal, id, draft, signal);
    const narrator = new Narrator();
    try {
      for await (const event of chat.events(principal, id, seq - 1, signal)) {
        for (const piece of narrator.tell(event)) await exchange.onPiece(piece);
        if (event.type === 'approval' && exchange.atOnce) break;
      }
    } catch (error) {
      // Hanging up is how these apps say stop.
      await turns.stop(id);
      throw error;
    }
    const said: Line[] = [
      { role: 'user', text: draft.text ?? '' },
      { role: 'assistant', text: narrator.text },
    ];
    await this.#threads.put(owner, [...history, ...said], { conversation: id, briefing });
    return narrator;
  }

  /** False if it is gone. A turn that was left at an approval ends first: by itself if approved, or else stopped. */
  async #resume(principal: Principal, id: string, signal: AbortSignal): Promise<boolean> {
    const { turns, store } = this.#parts;
    const address = { id, user_id: userOf(principal).id };
    const after = store.lastSeq(address);
    if (after === 0) return false;
    for await (const _ of turns.events(address, after, signal))
      if (turns.stateOf(id) === 'waiting') await turns.stop(id);
    return true;
  }

  async #begin(principal: Principal, agent: string, history: Line[]): Promise<string> {
    const { chat, turns, store } = this.#parts;
    const user_id = userOf(principal).id;
    // The app has the real record, and also asks for titles and tags this way, so few are worth keeping.
    for (const id of store.beyondNewest(user_id, 'relayed', LIMITS.relayedPerUser - 1))
      if (turns.stateOf(id) === 'idle') await chat.delete(principal, id);
    const { id } = chat.create(principal, { agent, title: 'From a chat app' }, 'relayed');
    const entryOf = ({ role, text }: Line): NewEntry =>
      role === 'user'
        ? this.#parts.composer.recall(text, principal, id)
        : { role, parts: [{ type: 'text', text }], model: '', usage: NO_USAGE };
    await turns.seed({ id, user_id }, batchesOf(history, entryOf));
    return id;
  }
}

/** Each is stored in one write, which everybody else waits for. */
function* batchesOf(history: Line[], entryOf: (line: Line) => NewEntry): Generator<NewEntry[]> {
  let [start, size] = [0, 0];
  for (const [at, { text }] of history.entries()) {
    size += Math.max(text.length, LEAST_CHARACTERS);
    if (size < BATCH_CHARACTERS && at < history.length - 1) continue;
    yield history.slice(start, at + 1).map(entryOf);
    [start, size] = [at + 1, 0];
  }
}
