/** The calls of one client that are under way. */
export interface OpenCalls {
  during<T>(id: string | number, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  cancel(id: string | number): void;
}

/** Before the 2026 revision, a client cancels in a request of its own, which reaches another server instance. */
export class Cancellations {
  readonly #open = new Map<string, AbortController>();

  of(client: string): OpenCalls {
    const keyOf = (id: string | number): string => `${client} ${JSON.stringify(id)}`;
    return {
      during: async (id, signal, work) => {
        const ending = new AbortController();
        const end = (): void => ending.abort(signal.reason);
        signal.throwIfAborted();
        signal.addEventListener('abort', end);
        this.#open.set(keyOf(id), ending);
        try {
          return await work(ending.signal);
        } finally {
          signal.removeEventListener('abort', end);
          if (this.#open.get(keyOf(id)) === ending) this.#open.delete(keyOf(id));
        }
      },
      cancel: (id) => this.#open.get(keyOf(id))?.abort(),
    };
  }
}
