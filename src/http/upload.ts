import type { IncomingMessage } from 'node:http';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

/** A request's body in pieces. It throws, and never just ends, if the body is cut short, stalls or is revoked. */
export async function* receive(incoming: IncomingMessage, signal: AbortSignal): AsyncGenerator<Buffer> {
  const cutOff = (): void => void incoming.destroy();
  // A stalled upload would hold its file's lock for ever.
  const silence = setTimeout(cutOff, LIMITS.uploadSilenceSeconds * 1000);
  signal.addEventListener('abort', cutOff);
  try {
    for await (const piece of incoming.iterator({ destroyOnReturn: false })) {
      yield piece;
      silence.refresh();
    }
    if (!incoming.complete) throw new Error('The body is not whole.');
  } catch (cause) {
    throw new BerthError('cancelled', 'The upload was cut short. Nothing was changed.', { cause });
  } finally {
    clearTimeout(silence);
    signal.removeEventListener('abort', cutOff);
  }
}
