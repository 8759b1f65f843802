import PQueue from 'p-queue';
import { withDeadline } from '../../core/deadline.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Operation } from '../source.ts';

/** Runs operations one at a time, each within a deadline. */
export class Turns {
  readonly #queue = new PQueue({ concurrency: 1 });

  async take<T>(operation: Operation, work: (operation: Operation) => Promise<T>): Promise<T> {
    const { signal } = operation;
    if (signal.aborted) throw cancelled();
    if (this.#queue.size >= LIMITS.githubWaiting) {
      throw new BerthError(
        'rate_limited',
        'Too many operations on GitHub tools are waiting. Try again later.',
      );
    }
    if (this.#queue.pending > 0) operation.progress?.('Waiting for another operation on GitHub tools');

    // The queue hears of an abort only during the wait. Later it would start the next while this one cleans up.
    const waiting = new AbortController();
    const leave = (): void => waiting.abort(cancelled());
    signal.addEventListener('abort', leave);
    return this.#queue.add(
      () => {
        signal.removeEventListener('abort', leave);
        return inTime(operation, work);
      },
      { signal: waiting.signal },
    );
  }
}

function inTime<T>(operation: Operation, work: (operation: Operation) => Promise<T>): Promise<T> {
  const message = `GitHub took more than ${LIMITS.githubMinutes} minutes. Try again, with one tool at a time.`;
  return withDeadline(LIMITS.githubMinutes * 60, operation.signal, (signal) =>
    work({ signal, progress: (line) => operation.progress?.(line) }).catch((cause: unknown) => {
      if (operation.signal.aborted) throw cancelled();
      throw signal.aborted ? new BerthError('source_unavailable', message, { cause }) : cause;
    }),
  );
}

function cancelled(): BerthError {
  return new BerthError('cancelled', 'The operation was cancelled, and nothing changed.');
}
