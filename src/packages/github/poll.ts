import { setTimeout as sleep } from 'node:timers/promises';
import { explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { OutdatedPackage, Source } from '../source.ts';

export interface Polling {
  log: Pick<Log, 'warn'>;
  /** Hears the result of each round. Nothing is ever installed unasked. */
  onResult(outdated: OutdatedPackage[]): void;
  intervalMs?: number;
}

/** Looks for updates now and then every 12 hours, until the returned function is called. */
export function pollForUpdates(source: Pick<Source, 'outdated'>, polling: Polling): () => Promise<void> {
  const { log, onResult, intervalMs = 12 * 3600_000 } = polling;
  const stop = new AbortController();
  const { signal } = stop;

  async function poll(): Promise<void> {
    while (!signal.aborted) {
      try {
        onResult(await source.outdated({ signal }));
      } catch (error) {
        if (!signal.aborted) log.warn({ cause: explain(error) }, 'GitHub could not be asked for updates');
      }
      await sleep(intervalMs, undefined, { signal, ref: false }).catch(() => undefined);
    }
  }
  const ended = poll();
  return () => {
    stop.abort();
    return ended;
  };
}
