import { stripVTControlCharacters } from 'node:util';
import type { Work } from '../../engine/engine.ts';

export type Step = (title: string, run: (work: Work) => Promise<void>) => Promise<void>;

const INTERVAL_MS = 5000;

/** Runs long steps. Each reports its title, then its latest line of output every few seconds. */
export function stepper(report: (message: string) => void, signal: AbortSignal): Step {
  return async (title, run) => {
    signal.throwIfAborted();
    report(title);
    const started = Date.now();
    let latest = '';
    const timer = setInterval(() => {
      report(`  ${Math.round((Date.now() - started) / 1000)} s  ${latest.slice(0, 90)}`);
    }, INTERVAL_MS);
    try {
      await run({
        signal,
        onLine(line) {
          latest = stripVTControlCharacters(line).trim().split('\r').at(-1) || latest;
        },
      });
    } finally {
      clearInterval(timer);
    }
  };
}
