/** Many may read or add to a repository together, but pruning moves its files, and must be alone. */
export class Turns {
  readonly #shared = new Set<Promise<unknown>>();
  #alone: Promise<unknown> | undefined;

  /** It does not wait for a prune that is itself still waiting, which could be for hours. */
  async share<T>(work: () => Promise<T>): Promise<T> {
    while (this.#alone) await this.#alone;
    const result = work();
    const ended: Promise<unknown> = result.catch(() => undefined).then(() => this.#shared.delete(ended));
    this.#shared.add(ended);
    return result;
  }

  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.#alone || this.#shared.size > 0) await Promise.all([this.#alone, ...this.#shared]);
    const result = work();
    this.#alone = result
      .catch(() => undefined)
      .then(() => {
        this.#alone = undefined;
      });
    return result;
  }
}
