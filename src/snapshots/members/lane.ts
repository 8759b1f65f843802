import PQueue from 'p-queue';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';

/** Members' requests of one kind. Each costs a container, so few run at once, and nobody can fill the queue. */
export class Lane {
  readonly #queue: PQueue;
  readonly #waiting = new Map<string, number>();

  constructor(concurrency: number) {
    this.#queue = new PQueue({ concurrency });
  }

  async run<T>(userId: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const ahead = this.#waiting.get(userId) ?? 0;
    if (ahead >= LIMITS.snapshotRequestsPerUser)
      throw new BerthError(
        'rate_limited',
        `You have ${ahead} requests about snapshots under way. Wait for them.`,
      );
    this.#waiting.set(userId, ahead + 1);
    try {
      // The queue is not given the signal, since it would answer before the container has ended.
      const checked = (): Promise<T> => (signal.aborted ? Promise.reject(signal.reason) : work());
      return await this.#queue.add(checked, { priority: -ahead });
    } finally {
      const left = (this.#waiting.get(userId) ?? 1) - 1;
      if (left === 0) this.#waiting.delete(userId);
      else this.#waiting.set(userId, left);
    }
  }
}
