/** The requests under way, so that a revoked key or a closed account also ends what it has already begun. */
export class OpenRequests {
  readonly #checks = new Map<AbortController, () => unknown>();

  /** `check` throws once the caller may no longer make this request, and `work` then fails with that error. */
  async during<T>(ending: AbortController, check: () => unknown, work: () => Promise<T>): Promise<T> {
    this.#checks.set(ending, check);
    try {
      return await work();
    } catch (error) {
      if (!this.#checks.has(ending)) throw ending.signal.reason;
      throw error;
    } finally {
      this.#checks.delete(ending);
    }
  }

  endRefused(): void {
    for (const [ending, check] of this.#checks) {
      try {
        check();
      } catch (refusal) {
        this.#checks.delete(ending);
        ending.abort(refusal);
      }
    }
  }
}
