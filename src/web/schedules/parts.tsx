import type { ReactNode } from 'react';
import type { Schedule, ScheduleRun } from '../../schedules/schedule.ts';
import { useFormat } from '../i18n/format.ts';
import { Badge, type Tone } from '../ui/note.tsx';
import { useScheduleWords } from './words.ts';

const TONES: Record<ScheduleRun['state'], Tone> = {
  running: 'accent',
  waiting: 'warn',
  succeeded: 'good',
  failed: 'bad',
  skipped: 'plain',
  interrupted: 'warn',
};

export function isGoing({ last_run }: Schedule): boolean {
  return last_run?.state === 'running' || last_run?.state === 'waiting';
}

/** In milliseconds: often while something runs, and seldom otherwise. */
export function pollFor(schedules: Schedule[]): number {
  return schedules.some(isGoing) ? 1000 : 10_000;
}

export function RunBadge({ state }: Pick<ScheduleRun, 'state'>): ReactNode {
  return <Badge tone={TONES[state]}>{useScheduleWords().runStates[state]}</Badge>;
}

export function Badges({ schedule: { state, problem, last_run } }: { schedule: Schedule }): ReactNode {
  const words = useScheduleWords();
  return (
    <>
      {state === 'paused' && <Badge tone={problem ? 'warn' : 'plain'}>{words.paused}</Badge>}
      {last_run && <RunBadge state={last_run.state} />}
    </>
  );
}

/** When it runs, in words, and its next time. */
export function Timing({ schedule }: { schedule: Schedule }): ReactNode {
  const [words, format] = [useScheduleWords(), useFormat()];
  const { cron, repeat, at, next_at, time_zone } = schedule;
  if (cron === null) return words.onceAt(format.moment(at ?? 0, time_zone));
  const next = next_at ? ` · ${words.next(format.moment(next_at, time_zone))}` : '';
  if (!repeat) return words.byCron(cron) + next;
  if (repeat.every === 'minutes') return words.everyMinutes(repeat.count) + next;
  if (repeat.every === 'hours')
    return words.everyHours(repeat.count, String(repeat.minute).padStart(2, '0')) + next;
  const time = format.timeOfDay(repeat.time);
  if (repeat.every === 'day') return words.everyDay(time) + next;
  if (repeat.every === 'month') return words.everyMonth(repeat.day, time) + next;
  if (String(repeat.days) === '1,2,3,4,5') return words.everyWeekday(time) + next;
  return words.everyWeek(format.list(repeat.days.map(format.weekday)), time) + next;
}
