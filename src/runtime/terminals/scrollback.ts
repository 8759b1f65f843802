// Requests for the cursor's place, the terminal's kind and version, a mode, a colour or a capability.
const QUESTIONS =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  /\x1b(?:\[(?:\??\d{1,3}n|[>=]?0?c|>0?q|\??\d{1,4}\$p|\?u)|\][\d;]{1,8}\?(?:\x07|\x1b\\)|P[+$]q[^\x1b]{0,99}\x1b\\)/g;
const NEWLINE = 10;

/** The last of a terminal's output, for whoever attaches next. */
export class Scrollback {
  readonly #ring: Buffer;
  #written = 0;

  constructor(bytes: number) {
    this.#ring = Buffer.alloc(bytes);
  }

  add(data: Buffer): void {
    const kept = data.subarray(-this.#ring.length);
    const copied = kept.copy(this.#ring, (this.#written + data.length - kept.length) % this.#ring.length);
    kept.copy(this.#ring, 0, copied);
    this.#written += data.length;
  }

  /** Without old questions to the terminal, whose new answers would be typed into the shell. */
  replay(): Buffer {
    return Buffer.from(this.#kept().toString('latin1').replace(QUESTIONS, ''), 'latin1');
  }

  #kept(): Buffer {
    if (this.#written <= this.#ring.length) return this.#ring.subarray(0, this.#written);
    const oldest = this.#written % this.#ring.length;
    const kept = Buffer.concat([this.#ring.subarray(oldest), this.#ring.subarray(0, oldest)]);
    // The cut may have fallen inside a character or an escape sequence.
    return kept.subarray(kept.indexOf(NEWLINE) + 1);
  }
}
