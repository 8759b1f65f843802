import { once } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { BerthError } from '../../core/errors.ts';
import { KIB, LIMITS } from '../../core/limits.ts';
import type { TextFormat } from './format.ts';
import { type Edit, type Replaced, replaceInTurn } from './replace.ts';

export type Job = { bytes: Uint8Array; format: TextFormat; edits: Edit[] };
export type Answer = { replaced: Replaced } | { refusal: Pick<BerthError, 'code' | 'message' | 'details'> };

/** Up to this much text, an edit costs less than starting a thread. */
const INLINE_BYTES = 256 * KIB;
const WORKER = new URL(`./replace-worker${extname(import.meta.url)}`, import.meta.url);
const threads = new PQueue({ concurrency: LIMITS.concurrentLargeEdits });

/** `replaceInTurn`, on another thread if it is large enough to hold up other requests. */
export async function replaceAside(
  bytes: Buffer,
  format: TextFormat,
  edits: Edit[],
  signal: AbortSignal,
): Promise<Replaced> {
  let [size, work] = [bytes.length, 0];
  for (const edit of edits) {
    size += (edit.all ? size / edit.old.length : 1) * edit.new.length;
    work += size + edit.old.length;
  }
  if (work <= INLINE_BYTES) return replaceInTurn(bytes, format, edits);

  return threads.add(async () => {
    signal.throwIfAborted();
    const worker = new Worker(WORKER, { workerData: { bytes, format, edits } satisfies Job });
    try {
      const [answer] = (await once(worker, 'message', { signal })) as [Answer];
      if ('replaced' in answer) return answer.replaced;
      const { code, message, details } = answer.refusal;
      throw new BerthError(code, message, { details });
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      await worker.terminate();
    }
  });
}
