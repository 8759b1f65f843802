import { BROAD_PATTERNS, KEY_SHAPES, spansOf } from './scrub-patterns.ts';
import { ValueFinder } from './scrub-values.ts';

export const REDACTED = '[REDACTED]';
const SERVER = '[SERVER_IP]';

export interface Hidden {
  start: number;
  end: number;
  mark: string;
}

export interface ScrubRules {
  /** One person's alone: were anybody else's hidden, their output would confirm a guess at it. */
  secrets: string[];
  /** The values of their plain variables, which no pattern hides. */
  plain: string[];
  addresses?: RegExp;
  broad: boolean;
}

/** Knows what to hide from one person's output. */
export class Scrubber {
  readonly #values: ValueFinder | undefined;
  readonly #patterns: RegExp[];
  readonly #addresses: RegExp | undefined;
  readonly #plain: Set<string>;

  constructor({ secrets, plain, addresses, broad }: ScrubRules) {
    this.#values = secrets.length > 0 ? new ValueFinder(secrets) : undefined;
    this.#patterns = broad ? [KEY_SHAPES, ...BROAD_PATTERNS] : [KEY_SHAPES];
    this.#addresses = addresses;
    const partsOf = (value: string): string[] =>
      this.#patterns.flatMap((pattern) => spansOf(pattern, value).map((span) => value.slice(...span)));
    this.#plain = new Set([...plain, ...plain.flatMap(partsOf)]);
  }

  get knowsSecrets(): boolean {
    return this.#values !== undefined;
  }

  /** For a text that is whole. One that comes in pieces needs a ScrubStream. */
  text(text: string): string {
    let result = '';
    let at = 0;
    for (const { start, end, mark } of this.find(text)) {
      result += text.slice(at, start) + mark;
      at = end;
    }
    return result + text.slice(at);
  }

  /** In order, and apart from each other. A pattern is a guess, and in binary data a wrong one costs a file. */
  find(text: string, { binary = false } = {}): Hidden[] {
    const found = (this.#values?.find(text) ?? []).map(([start, end]) => ({ start, end, mark: REDACTED }));
    const search = (pattern: RegExp, mark: string): void => {
      for (const [start, end] of spansOf(pattern, text)) {
        if (!this.#plain.has(text.slice(start, end))) found.push({ start, end, mark });
      }
    };
    if (!binary) {
      for (const pattern of this.#patterns) search(pattern, REDACTED);
      if (this.#addresses) search(this.#addresses, SERVER);
    }
    const merged: Hidden[] = [];
    for (const next of found.sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (last && next.start <= last.end) last.end = Math.max(last.end, next.end);
      else merged.push(next);
    }
    return merged;
  }
}
