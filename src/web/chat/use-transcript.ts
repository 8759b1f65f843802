import { useEffect, useMemo } from 'react';
import { isApiError } from '../../client/index.ts';
import { berth, queries } from '../api.ts';
import { createStore } from '../store.ts';
import { advance, BEGUN, type Progress } from './progress.ts';

interface Shown extends Progress {
  loaded: boolean;
  error: Error | null;
}

export interface Transcript extends Shown {
  /** Call it when there may be news. */
  follow(): void;
  loadEarlier(): Promise<void>;
}

const RECONNECT_MS = 2000;
const PAINT_MS = 40;

/** A conversation's messages, kept up to date through a turn and across a lost connection. */
export function useTranscript(id: string): Transcript {
  const follower = useMemo(() => new Follower(id), [id]);
  useEffect(() => {
    follower.follow();
    return () => follower.leave();
  }, [follower]);
  return { ...follower.shown.use(), follow: follower.follow, loadEarlier: follower.loadEarlier };
}

class Follower {
  readonly #id: string;
  #state: Shown = { messages: [], loaded: false, error: null };
  readonly shown = createStore(this.#state);
  #following: AbortController | undefined;
  #painting: number | undefined;

  constructor(id: string) {
    this.#id = id;
  }

  /** Afresh each time, since a stream that is about to end would miss the turn after it. */
  readonly follow = (): void => {
    this.leave();
    const following = new AbortController();
    this.#following = following;
    this.#read(following.signal).catch((error: Error) => {
      if (following.signal.aborted) return;
      const passing = isApiError(error, 'unreachable') || isApiError(error, 'interrupted');
      if (passing) setTimeout(() => following.signal.aborted || this.follow(), RECONNECT_MS);
      if (!passing || !this.#state.loaded) this.#set({ error, live: undefined });
    });
  };

  readonly loadEarlier = async (): Promise<void> => {
    const before = this.#state.messages[0]?.seq;
    const { messages } = await berth.conversations.messages(this.#id, { before });
    if (before === this.#state.messages[0]?.seq)
      this.#set({ messages: [...messages, ...this.#state.messages] });
  };

  leave(): void {
    this.#following?.abort();
  }

  async #read(signal: AbortSignal): Promise<void> {
    const { conversations } = berth.with({ signal });
    if (!this.#state.loaded)
      this.#set({ messages: (await conversations.messages(this.#id)).messages, loaded: true });
    // The stream tells the running step again from its start.
    let progress: Progress = { messages: this.#state.messages, live: this.#state.live && BEGUN };
    let news = false;
    for await (const event of conversations.events(this.#id, { after: progress.messages.at(-1)?.seq })) {
      progress = advance({ ...progress, messages: this.#state.messages }, event);
      this.#set({ live: undefined, ...progress, error: null });
      if (event.type === 'approval' || (event.type === 'done' && news))
        for (const key of ['conversations', 'approvals']) void queries.invalidateQueries({ queryKey: [key] });
      news = true;
    }
  }

  /** A model writes faster than a page should be drawn. */
  #set(change: Partial<Shown>): void {
    this.#state = { ...this.#state, ...change };
    this.#painting ??= window.setTimeout(() => {
      this.#painting = undefined;
      this.shown.set(this.#state);
    }, PAINT_MS);
  }
}
