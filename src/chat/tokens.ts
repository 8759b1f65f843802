import type { Entry } from './messages.ts';

// A guess that needs no tokenizer. In bytes, since a character of most scripts but Latin is about one token.
export const BYTES_PER_TOKEN = 3.5;
const BYTES_PER_MESSAGE = 30;

const textBytes = new WeakMap<Entry, number>();

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function tokensOf(entries: readonly Entry[]): number {
  let tokens = 0;
  for (const entry of entries) {
    tokens += textBytesOf(entry) / BYTES_PER_TOKEN;
    if (entry.role !== 'assistant') for (const media of entry.media ?? []) tokens += media.tokens;
  }
  return Math.ceil(tokens);
}

/** About what it takes in memory. */
export function bytesOf(entry: Entry): number {
  return mediaBytesOf([entry]) + 2 * textBytesOf(entry);
}

export function mediaBytesOf(entries: readonly Entry[]): number {
  let bytes = 0;
  for (const entry of entries)
    if (entry.role !== 'assistant') for (const { data } of entry.media ?? []) bytes += data.length;
  return bytes;
}

/**
 * The size of the next request. `fixed` is the prefix and the tools. What the provider counted last time
 * corrects the guess upwards only, since a server that silently drops the start counts what it kept.
 */
export function requestTokens(fixed: number, entries: readonly Entry[]): number {
  const guess = fixed + tokensOf(entries);
  const at = entries.findLastIndex(({ role }) => role === 'assistant');
  const last = entries[at];
  // A count from before the summary at the start is of messages that are gone.
  if (last?.role !== 'assistant' || last.seq < (entries[0]?.seq ?? 0)) return guess;
  return Math.max(guess, last.usage.input_tokens + tokensOf(entries.slice(at)));
}

function textBytesOf(entry: Entry): number {
  let bytes = textBytes.get(entry);
  if (bytes === undefined) {
    const texts =
      entry.role === 'assistant'
        ? entry.parts.map((part) => (part.type === 'call' ? part.name + part.arguments : part.text))
        : [entry.wording ?? entry.text];
    bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), BYTES_PER_MESSAGE);
    textBytes.set(entry, bytes);
  }
  return bytes;
}
