import { createHash } from 'node:crypto';
import { LIMITS } from '../../core/limits.ts';
import { paced } from '../../core/paced.ts';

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
  for await (const { role, text } of paced(history))
    if (text.trim()) hash.update(JSON.stringify([role, text.replace(/\s/g, '')]));
  return hash.digest('hex');
}
