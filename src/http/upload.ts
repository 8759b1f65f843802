import type { IncomingMessage } from 'node:http';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

/** Each of these bodies would replace a file with something that is not the file. */
export function requireWholeFile({ headers }: IncomingMessage): void {
  const refuse = (why: string): never => {
    throw new BerthError('invalid_input', `${why} Send the whole file as the body, as curl -T does.`);
  };
  if (headers['content-range'] !== undefined) refuse('An upload cannot be resumed with Content-Range.');
  if (/^multipart\/form-data/i.test(headers['content-type'] ?? '')) refuse('An upload is not a form.');
  if (!/^(identity)?$/i.test(headers['content-encoding'] ?? ''))
    refuse('An upload takes no Content-Encoding.');
}

export function announcedSize({ headers }: IncomingMessage): number | undefined {
  return Number(headers['content-length']) || undefined;
}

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
