import { explain, hasCode } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../core/time.ts';
import type { Outcome } from './job.ts';

export interface DailyWork {
  name: string;
  /** Undefined while it is switched off. */
  outcome(): Outcome | undefined;
  run(): Promise<unknown>;
}

// A look at the clock, and no long timer, so that a suspend or a change of the clock cannot put it off.
const LOOK_MS = 10 * MINUTE_MS;
const RETRY_MS = 6 * HOUR_MS;

/** Runs each piece of work once a day, one after the other, until the returned function is called. */
export function runDaily(hour: number, all: DailyWork[], log: Log): () => void {
  let state: 'idle' | 'busy' | 'stopped' = 'idle';
  const timer = setInterval(async () => {
    if (state !== 'idle') return;
    state = 'busy';
    for (const { name, outcome, run } of all) {
      const last = state === 'busy' && outcome();
      if (!last || !isDue(last, hour, new Date())) continue;
      await run().then(
        () => log.info(`daily ${name} done`),
        (error) => hasCode(error, 'cancelled') || log.warn({ cause: explain(error) }, `daily ${name} failed`),
      );
    }
    if (state === 'busy') state = 'idle';
  }, LOOK_MS).unref();
  return () => {
    state = 'stopped';
    clearInterval(timer);
  };
}

/** True if it has not succeeded since the clock last showed `hour`, so a box that is off at night catches up. */
export function isDue({ succeeded_at, failure }: Outcome, hour: number, now: Date): boolean {
  if (failure && Math.abs(now.getTime() - Date.parse(failure.at)) < RETRY_MS) return false;
  if (succeeded_at === null) return true;
  const at = (days: number): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, hour).getTime();
  const due = at(0) <= now.getTime() ? at(0) : at(-1);
  const last = Date.parse(succeeded_at);
  // A time far ahead was written by a wrong clock.
  return last < due || last > now.getTime() + DAY_MS;
}
