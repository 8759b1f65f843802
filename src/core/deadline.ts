import { setMaxListeners } from 'node:events';

/**
 * Gives the work a signal that aborts with the caller's, or after the time with a `TimeoutError`. In Node 20,
 * `AbortSignal.any` lets a timeout be collected before it fires, and leaves a trace on a signal that lives on.
 */
export async function withDeadline<T>(
  seconds: number,
  caller: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
  late: () => Error = () => new DOMException(`It took more than ${seconds} s.`, 'TimeoutError'),
): Promise<T> {
  caller.throwIfAborted();
  const ending = new AbortController();
  const timer = setTimeout(() => ending.abort(late()), seconds * 1000);
  const follow = (): void => ending.abort(caller.reason);
  setMaxListeners(0, caller);
  caller.addEventListener('abort', follow);
  try {
    return await work(ending.signal);
  } finally {
    clearTimeout(timer);
    caller.removeEventListener('abort', follow);
  }
}
