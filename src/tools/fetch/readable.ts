import { once } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { withDeadline } from '../../core/deadline.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';

const WORKER = new URL(`./readable-worker${extname(import.meta.url)}`, import.meta.url);
const threads = new PQueue({ concurrency: LIMITS.concurrentPageConversions });

/** The text of a page. Always on a thread of its own, since even a small page can be made slow to parse. */
export function readable(html: string, url: URL, signal: AbortSignal): Promise<string> {
  async function convert(): Promise<string> {
    const worker = new Worker(WORKER, {
      workerData: { html, url: url.href },
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    });
    try {
      const [text] = await withDeadline(LIMITS.pageConversionSeconds, signal, (signal) =>
        once(worker, 'message', { signal }),
      );
      return String(text);
    } catch (cause) {
      throw new BerthError(
        'too_large',
        'That page is too complex to turn into text. Set raw to read its HTML.',
        { cause },
      );
    } finally {
      await worker.terminate();
    }
  }
  return threads.add(convert, { signal });
}
