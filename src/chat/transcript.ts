import { LIMITS } from '../core/limits.ts';
import { timestamp } from '../core/time.ts';
import type { Entry, NewEntry } from './messages.ts';
import type { Address, ConversationStore } from './store.ts';
import { bytesOf } from './tokens.ts';

/** The part of one conversation that its model reads. Every message is added through here. */
export class Transcript {
  readonly #store: ConversationStore;
  readonly #address: Address;
  #entries: Entry[];
  #lastSeq: number;

  constructor(store: ConversationStore, address: Address) {
    const { context_after: after } = store.get(address);
    this.#store = store;
    this.#address = address;
    this.#entries = inContext([...store.entries(address, { after })]);
    this.#lastSeq = store.lastSeq(address);
  }

  /** A summary comes first, though it was written after the messages that it left in place. */
  get entries(): readonly Entry[] {
    return this.#entries;
  }

  get lastSeq(): number {
    return this.#lastSeq;
  }

  /** With `forgetting`, the model no longer reads the messages up to that one. */
  append(given: NewEntry, forgetting?: number): Entry {
    const entry = { seq: this.#lastSeq + 1, at: timestamp(), ...given };
    this.#store.append(this.#address, entry, forgetting);
    this.#lastSeq = entry.seq;
    this.#entries.push(entry);
    if (forgetting !== undefined)
      this.#entries = inContext(this.#entries.filter(({ seq }) => seq > forgetting));
    return entry;
  }
}

/** Keeps recent transcripts open, since decrypting a long one costs more than the rest of a turn. */
export class Transcripts {
  readonly #store: ConversationStore;
  /** Least recently used first. */
  readonly #kept = new Map<string, { transcript: Transcript; userId: string; bytes: number }>();

  constructor(store: ConversationStore) {
    this.#store = store;
  }

  /** The taker is its only writer, until they give it back. */
  take(address: Address): Transcript {
    const kept = this.#kept.get(address.id)?.transcript;
    this.#kept.delete(address.id);
    return kept ?? new Transcript(this.#store, address);
  }

  giveBack({ id, user_id: userId }: Address, transcript: Transcript): void {
    const bytes = transcript.entries.reduce((sum, entry) => sum + bytesOf(entry), 1000);
    this.#kept.set(id, { transcript, userId, bytes });
    let total = [...this.#kept.values()].reduce((sum, each) => sum + each.bytes, 0);
    for (const [oldest, each] of this.#kept) {
      if (total <= LIMITS.openTranscriptBytes) break;
      total -= each.bytes;
      this.#kept.delete(oldest);
    }
  }

  /** With no id, all of this user's. */
  forget(userId: string, id?: string): void {
    for (const [key, each] of this.#kept)
      if (each.userId === userId && (id ?? key) === key) this.#kept.delete(key);
  }
}

export function isSummary(entry: Entry | undefined): boolean {
  return entry?.role === 'notice' && entry.kind === 'summary';
}

function inContext(entries: Entry[]): Entry[] {
  return [...entries.filter(isSummary).slice(-1), ...entries.filter((entry) => !isSummary(entry))];
}
