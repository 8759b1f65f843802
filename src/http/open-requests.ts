import { timestamp } from '../core/time.ts';
import type { Admission } from './gate.ts';

type Watched = Pick<Admission, 'check' | 'admitted'>;

const EXPIRY_POLL_MS = 1000;

/** The requests under way, so that a key, a sign-in or an account that ends also ends what it has begun. */
export class OpenRequests {
  readonly #open = new Map<AbortController, Watched>();
  #timer: NodeJS.Timeout | undefined;

  /** Once the admission's check throws, `work` is aborted and fails with that error. */
  async during<T>(ending: AbortController, admission: Watched, work: () => Promise<T>): Promise<T> {
    this.#open.set(ending, admission);
    if (admission.admitted.credential?.expiresAt) this.#watchExpiry();
    try {
      return await work();
    } catch (error) {
      if (!this.#open.has(ending)) throw ending.signal.reason;
      throw error;
    } finally {
      this.#open.delete(ending);
    }
  }

  endRefused(among: (admission: Watched) => boolean = () => true): void {
    for (const [ending, admission] of this.#open) {
      try {
        if (among(admission)) admission.check();
      } catch (refusal) {
        this.#open.delete(ending);
        ending.abort(refusal);
      }
    }
  }

  /** By the wall clock, which a long timer would not follow through a suspend. */
  #watchExpiry(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const now = timestamp();
      this.endRefused(({ admitted: { credential } }) =>
        Boolean(credential?.expiresAt && credential.expiresAt <= now),
      );
      if (this.#open.size > 0) this.#watchExpiry();
    }, EXPIRY_POLL_MS).unref();
  }
}
