import { language } from './language.ts';
import { knownZone, shownZone } from './time-zone.ts';

export interface Formats {
  number(value: number): string;
  percent(share: number): string;
  bytes(size: number): string;
  /** The day and the time, by default in the member's zone. */
  moment(at: string | number, zone?: string): string;
  /** From one such as 07:30. */
  timeOfDay(time: string): string;
  /** Sunday is 0. */
  weekday(day: number): string;
  list(items: string[]): string;
  /** As in "5 minutes ago" or "in 3 days", and the day itself beyond a month. */
  relative(at: string | number): string;
}

const BYTE_UNITS = ['byte', 'kilobyte', 'megabyte', 'gigabyte', 'terabyte'];
const TIME_UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const MONTH_MS = 30 * 86_400_000;

const made = new Map<string, Formats>();

export function useFormat(): Formats {
  const [code, zone] = [language.use(), shownZone.use()];
  return formatsIn(navigator.languages.find((tag) => tag.split('-')[0] === code) ?? code, zone);
}

function formatsIn(locale: string, zone: string | undefined): Formats {
  const formats = made.get(`${locale} ${zone}`) ?? formatsFor(locale, knownZone(zone));
  made.set(`${locale} ${zone}`, formats);
  return formats;
}

function formatsFor(locale: string, timeZone: string | undefined): Formats {
  const units = BYTE_UNITS.map(
    (unit, index) =>
      new Intl.NumberFormat(locale, {
        style: 'unit',
        unit,
        unitDisplay: index ? 'short' : 'long',
        maximumFractionDigits: 1,
      }),
  );
  const day = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeZone });
  const moment = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short', timeZone });
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  return {
    number: new Intl.NumberFormat(locale).format,
    percent: new Intl.NumberFormat(locale, { style: 'percent' }).format,
    bytes(size) {
      const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), units.length - 1);
      return units[power]?.format(size / 1000 ** power) ?? '';
    },
    moment: (at, zone) => (zone ? formatsIn(locale, zone).moment(at) : moment.format(new Date(at))),
    timeOfDay: (time) =>
      new Date(`2000-01-01T${time}Z`).toLocaleTimeString(locale, { timeStyle: 'short', timeZone: 'UTC' }),
    // The second of January 2000 was a Sunday.
    weekday: (day) => new Date(2000, 0, 2 + day, 12).toLocaleDateString(locale, { weekday: 'long' }),
    list: (items) => new Intl.ListFormat(locale).format(items),
    relative(at) {
      const ahead = new Date(at).getTime() - Date.now();
      if (Math.abs(ahead) > MONTH_MS) return day.format(new Date(at));
      const [unit, size] = TIME_UNITS.find(([, size]) => Math.abs(ahead) >= size) ?? ['second', Infinity];
      return relative.format(Math.round(ahead / size) || 0, unit);
    },
  };
}
