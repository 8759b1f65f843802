import type { Scrubber } from './scrub.ts';
import { KEY_START } from './scrub-patterns.ts';

/** More than any value, or any pattern's beginning, that is looked for. */
const REACH = 512;
/** A prompt ends in a space or a sign, so it never ends in one of these. */
const LAST_WORD = /(?<![\w+/=%.~-])[\w+/=%.~-]*\w$/;
const SUSPECT_LENGTH = 8;

/** How long a word that may be the start of a secret waits for its rest. */
export const WORD_PATIENCE_MS = 2000;

/**
 * Scrubs a text that comes in pieces.
 *
 * What it holds back, or drops at a cut, never depends on the secrets: if it did, an agent could print guesses
 * and learn a secret one character at a time. Once the start of a secret is out, its rest is still hidden.
 */
export class ScrubStream {
  /** From here on only known values are hidden, by as many stars, so that an archive keeps its offsets. */
  binary = false;
  /** How many things it has hidden. */
  count = 0;

  readonly #scrubber: () => Scrubber;
  #past = '';
  #held = '';
  #endsHidden = false;

  /** A function, so that a secret which is set meanwhile is hidden too. */
  constructor(scrubber: () => Scrubber) {
    this.#scrubber = scrubber;
  }

  get holds(): boolean {
    return this.#held !== '';
  }

  /** Gives all but the unfinished line. */
  push(text: string): string {
    this.#held += text;
    if (this.binary && !this.#scrubber().knowsSecrets) return this.flush();
    const end = this.#held.slice(-REACH);
    return this.#release(end.length - 1 - Math.max(end.lastIndexOf('\n'), end.lastIndexOf('\r')));
  }

  /** For when the text has paused. Gives all but a last word that may be the start of a secret. */
  pause(): string {
    const word = this.binary ? '' : (LAST_WORD.exec(this.#held)?.[0] ?? '');
    const suspect = (this.#scrubber().knowsSecrets && word.length >= SUSPECT_LENGTH) || KEY_START.test(word);
    return this.#release(suspect ? word.length : 0);
  }

  flush(): string {
    return this.#release(0);
  }

  /** For a gap in the text: drops the broken line on either side, and pushes what follows. */
  resume(text: string): string {
    const lineEnd = text.slice(0, REACH).search(/[\r\n]/);
    this.#past = '';
    this.#endsHidden = false;
    this.#held = text;
    this.#release(Math.max(0, text.length - (lineEnd < 0 ? REACH : lineEnd + 1)));
    this.#endsHidden = false;
    return this.push('');
  }

  #release(keep: number): string {
    if (keep === this.#held.length) return '';
    const text = this.#past + this.#held;
    // Never between the halves of a character.
    const stop = text.length - keep + Number(/[\udc00-\udfff]/.test(text.charAt(text.length - keep)));
    let at = this.#past.length;
    let result = '';
    let endsHidden = false;
    for (const { start, end, mark } of this.#scrubber().find(text, this)) {
      if (end <= at || start >= stop) continue;
      const continues = this.#endsHidden && start <= this.#past.length;
      const [from, to] = [Math.max(start, at), Math.min(end, stop)];
      result += text.slice(at, from) + (this.binary ? '*'.repeat(to - from) : continues ? '' : mark);
      if (!continues) this.count++;
      at = to;
      endsHidden = to === stop;
    }
    this.#endsHidden = endsHidden;
    this.#past = text.slice(Math.max(0, stop - REACH), stop);
    this.#held = text.slice(stop);
    return result + text.slice(at, stop);
  }
}
