import { clip } from '../core/clip.ts';
import { LIMITS } from '../core/limits.ts';
import type { Entry } from './messages.ts';
import { mediaBytesOf, requestTokens, tokensOf } from './tokens.ts';
import { isSummary } from './transcript.ts';

// As shares of the model's context. The rest above FULL is for the reply.
const FULL = 0.75;
const KEPT = 0.2;
const WORTH_IT = 0.1;
const TOLD_RESULT_CHARACTERS = 2000;

export interface Fit {
  contextTokens: number;
  /** The prefix and the tools. */
  fixedTokens: number;
  /** The provider has refused the conversation as it is, whatever the guess says. */
  overflowed: boolean;
}

/** The messages, from the first on, that a summary should replace. None, if they fit or that would not help. */
export function toSummarise(
  entries: readonly Entry[],
  { contextTokens, fixedTokens, overflowed }: Fit,
): Entry[] {
  // A scan of one page costs few tokens and many megabytes, and all of them stay in memory.
  if (!overflowed && mediaBytesOf(entries) > LIMITS.contextMediaBytes) {
    const step = entries.findLastIndex(({ role }) => role === 'user' || role === 'assistant');
    return entries.slice(0, step);
  }
  if (!overflowed && requestTokens(fixedTokens, entries) <= FULL * contextTokens) return [];
  // What the user has just said always stays word for word.
  let cut = entries.at(-1)?.role === 'user' ? entries.length - 1 : entries.length;
  let room = overflowed ? 0 : KEPT * contextTokens - tokensOf(entries.slice(cut));
  for (let at = cut - 1; at > 0; at--) {
    room -= tokensOf(entries.slice(at, at + 1));
    if (room < 0) break;
    // A result cannot stand without its call.
    if (entries[at]?.role === 'user' || entries[at]?.role === 'assistant') cut = at;
  }
  const old = entries.slice(0, cut);
  const news = old.filter((entry) => !isSummary(entry));
  return tokensOf(news) > (overflowed ? 0 : WORTH_IT * contextTokens) ? old : [];
}

/** As plain text, for the agent that summarises it. */
export function retold(entry: Entry): string {
  switch (entry.role) {
    case 'assistant':
      return entry.parts
        .flatMap((part) => {
          if (part.type === 'call')
            return `Assistant calls ${part.name}: ${clip(part.arguments, TOLD_RESULT_CHARACTERS)}`;
          return part.type === 'text' ? `Assistant: ${part.text}` : [];
        })
        .join('\n');
    case 'tool':
      return `Result of ${entry.name}: ${clip(entry.wording ?? entry.text, TOLD_RESULT_CHARACTERS)}`;
    case 'user':
      return `User: ${entry.wording ?? entry.text}`;
    case 'notice':
      return entry.wording ?? '';
  }
}
