import { createHash } from 'node:crypto';
import { LIMITS } from '../../core/limits.ts';
import { paced } from '../../core/paced.ts';

/** Taking the spaces out of a huge message at once would hold up other requests for a second. */
const PIECE_CHARACTERS = 32_768;

/** One message, as a chat app remembers it. */
export interface Line {
  role: 'user' | 'assistant';
  text: string;
}

export interface Thread {
  conversation: string;
  /** A hash of the app's system text, as the model was last given it. */
  briefing: string;
}

/**
 * Finds the conversation that an app's history stands for, so that the model keeps its tools' results and the
 * provider its cache. In memory, since a stored hash would give short messages away.
 */
export class Threads {
  /** Oldest first. */
  readonly #byHistory = new Map<string, Thread>();

  /** Once only: a second reply to the same history is another branch. */
  async take(owner: string[], history: Line[]): Promise<Thread | undefined> {
    const key = await keyOf(owner, history);
    const thread = this.#byHistory.get(key);
    this.#byHistory.delete(key);
    return thread;
  }

  async put(owner: string[], history: Line[], thread: Thread): Promise<void> {
    const key = await keyOf(owner, history);
    // Two chats that read alike may have done different things, and neither must go on as the other.
    if (this.#byHistory.delete(key)) return;
    this.#byHistory.set(key, thread);
    const [oldest = ''] = this.#byHistory.keys();
    if (this.#byHistory.size > LIMITS.relayedThreads) this.#byHistory.delete(oldest);
  }
}

/** Apps trim and reflow what they were given. */
async function keyOf(owner: string[], history: Line[]): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(owner));
  // As code units, so that it is all one where a piece ends.
  for await (const piece of paced(piecesOf(history))) hash.update(piece, 'utf16le');
  return hash.digest('hex');
}

/** Spaces mark off a role, since the texts keep none. */
function* piecesOf(history: Line[]): Generator<string> {
  for (const { role, text } of history) {
    if (text.trim()) yield ` ${role} `;
    for (let at = 0; at < text.length; at += PIECE_CHARACTERS)
      yield text.slice(at, at + PIECE_CHARACTERS).replace(/\s/g, '');
  }
}
