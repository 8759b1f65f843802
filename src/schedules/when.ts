import { Cron, CronDate } from 'croner';
import { BerthError } from '../core/errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../core/time.ts';
import { wallClock } from '../core/wall-clock.ts';

/** Exactly one is set. */
export interface When {
  cron: string | null;
  at: number | null;
}

const NICKNAMES: Record<string, string> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@weekly': '0 0 * * 0',
  '@monthly': '0 0 1 * *',
  '@yearly': '0 0 1 1 *',
};
const UNITS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const DATE = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)?$/;
const CRON_HELP =
  'It has five fields: minute, hour, day of the month, month and day of the week, as in "30 7 * * mon-fri".';

/** The first time after `after` at which the clocks of this zone match. */
export function nextAfter(cron: string, zone: string, after: number): number | null {
  // By default "30 2,14 * * *" would count as an interval, and miss a day in spring and run twice in autumn.
  const pattern = new Cron(cron, { timezone: zone, mode: '5-part', fixedTimeRule: 'no-wildcard' });
  return pattern.nextRun(new Date(after))?.getTime() ?? null;
}

export function parseCron(text: string, zone: string, now: number): When {
  const tidy = text.trim().toLowerCase().replace(/\s+/g, ' ');
  const cron = (tidy.startsWith('@') && NICKNAMES[tidy]) || tidy;
  // Croner takes whatever has a colon for a date.
  if (!/^[\w*,/#-]+( [\w*,/#-]+){4}$/.test(cron))
    throw invalid(`cron: this is no cron expression. ${CRON_HELP}`);
  let next: number | null;
  try {
    next = nextAfter(cron, zone, now);
  } catch (error) {
    const why = error instanceof Error ? error.message.replace(/^CronPattern: |\.$/g, '') : '';
    throw invalid(`cron: ${why}. ${CRON_HELP}`);
  }
  if (next === null) throw invalid(`cron: no date matches "${cron}". Check its day and its month.`);
  return { cron, at: null };
}

export function parseAt(text: string, zone: string, now: number): When {
  const at = instantOf(text.trim(), zone, now);
  if (Number.isNaN(at))
    throw invalid(
      'at: expected a date and a time such as "2027-01-31 09:00", or a delay such as +30m, +2h or +1d',
    );
  if (at <= now) throw invalid(`at: that time has passed. It is ${wallClock(now, zone)} in ${zone}.`);
  return { cron: null, at };
}

function instantOf(text: string, zone: string, now: number): number {
  const [, amount, unit = ''] = /^\+(\d{1,5}) ?([smhd])$/.exec(text.toLowerCase()) ?? [];
  if (amount) return now + Number(amount) * (UNITS[unit] ?? Number.NaN);
  const [, day, time, seconds = ':00', offset = ''] = DATE.exec(text.toUpperCase()) ?? [];
  try {
    return day ? new CronDate(`${day}T${time}${seconds}${offset}`, zone).getTime() : Number.NaN;
  } catch {
    return Number.NaN;
  }
}

function invalid(message: string): BerthError {
  return new BerthError('invalid_input', message);
}
