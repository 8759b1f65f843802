import { wallClock } from '../core/wall-clock.ts';
import type { ScheduleRun } from './schedule.ts';

/** One line on a run, for the tool and the CLI. */
export function describeRun(run: Omit<ScheduleRun, 'output'>, zone: string): string {
  const { state, started_at, due_at, exit_code, problem } = run;
  const words: Partial<Record<ScheduleRun['state'], string>> = {
    waiting: 'waiting for approval',
    skipped: 'skipped, since the run before was still going',
    interrupted: 'interrupted, since Berth stopped; it may or may not have been done',
  };
  const [started, due] = [wallClock(started_at, zone), due_at && wallClock(due_at, zone)];
  const late = due && due !== started ? ` (due ${due})` : '';
  const code = exit_code ? `, with exit code ${exit_code}` : '';
  return `${started}${late}: ${words[state] ?? state}${code}.${problem ? ` ${problem}` : ''}`;
}
