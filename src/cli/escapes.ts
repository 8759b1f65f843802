const [LINE_FEED, RETURN, DOT, TILDE] = [0x0a, 0x0d, 0x2e, 0x7e];

/** ssh's way out of a terminal that passes on every key: `~.` at the start of a line. */
export class Escapes {
  #atLineStart = true;
  #holdsTilde = false;

  read(typed: Uint8Array): { keys: Uint8Array; leave: boolean } {
    const keys: number[] = [];
    for (const key of typed) {
      if (this.#holdsTilde && key === DOT) return { keys: Uint8Array.from(keys), leave: true };
      if (this.#holdsTilde && key !== TILDE) keys.push(TILDE);
      this.#holdsTilde = this.#atLineStart && key === TILDE;
      if (!this.#holdsTilde) keys.push(key);
      this.#atLineStart = key === RETURN || key === LINE_FEED;
    }
    return { keys: Uint8Array.from(keys), leave: false };
  }
}
