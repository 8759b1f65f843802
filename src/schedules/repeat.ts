/** A cron expression that has a plain reading. `time` is as in 07:30, and Sunday is day 0. */
export type Repeat =
  | { every: 'minutes'; count: number }
  | { every: 'hours'; count: number; minute: number }
  | { every: 'day'; time: string }
  | { every: 'week'; time: string; days: number[] }
  | { every: 'month'; time: string; day: number | 'last' };

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** For an expression that `parseCron` gave. */
export function repeatOf(cron: string): Repeat | null {
  const [minute = '', hour = '', day = '', month, weekday = ''] = cron.split(' ');
  if (month !== '*') return null;
  const daily = day === '*' && weekday === '*';
  const [minutes, hours] = [stepOf(minute, 60), stepOf(hour, 24)];
  if (daily && minutes && hour === '*') return { every: 'minutes', count: minutes };
  if (!isNumber(minute)) return null;
  if (daily && hours) return { every: 'hours', count: hours, minute: Number(minute) };
  if (!isNumber(hour)) return null;

  const time = `${twoDigits(hour)}:${twoDigits(minute)}`;
  if (daily) return { every: 'day', time };
  if (weekday === '*' && (isNumber(day) || day === 'l'))
    return { every: 'month', time, day: day === 'l' ? 'last' : Number(day) };
  const days = day === '*' ? daysOf(weekday) : undefined;
  return days ? { every: 'week', time, days } : null;
}

export function describeCron(cron: string): string {
  const repeat = repeatOf(cron);
  if (!repeat) return `By the cron expression ${cron}`;
  if (repeat.every === 'minutes')
    return repeat.count === 1 ? 'Every minute' : `Every ${repeat.count} minutes`;
  if (repeat.every === 'hours')
    return `Every ${repeat.count === 1 ? 'hour' : `${repeat.count} hours`} at :${twoDigits(repeat.minute)}`;
  if (repeat.every === 'day') return `Every day at ${repeat.time}`;
  if (repeat.every === 'month')
    return `Every month on ${repeat.day === 'last' ? 'the last day' : `day ${repeat.day}`} at ${repeat.time}`;
  const names = String(repeat.days) === '1,2,3,4,5' ? ['weekday'] : repeat.days.map((day) => DAYS[day] ?? '');
  return `Every ${new Intl.ListFormat('en-GB').format(names)} at ${repeat.time}`;
}

/** Only a step that divides the whole is even: every 7 minutes has 4 between :56 and :00. */
function stepOf(field: string, whole: number): number | undefined {
  const step = field === '*' ? 1 : Number(/^\*\/(\d+)$/.exec(field)?.[1]);
  return whole % step === 0 ? step : undefined;
}

/** Monday first. */
function daysOf(field: string): number[] | undefined {
  const numberOf = (name: string): number =>
    isNumber(name) ? Number(name) : DAYS.findIndex((day) => day.slice(0, 3).toLowerCase() === name);
  const days = new Set<number>();
  for (const part of field.split(',')) {
    const [first = -1, last = first] = part.split('-').map(numberOf);
    if (first < 0 || last < 0) return undefined;
    for (let day = first; day <= (last < first ? last + 7 : last); day++) days.add(day % 7);
  }
  return [1, 2, 3, 4, 5, 6, 0].filter((day) => days.has(day));
}

function isNumber(field: string): boolean {
  return /^\d+$/.test(field);
}

function twoDigits(value: string | number): string {
  return String(Number(value)).padStart(2, '0');
}
