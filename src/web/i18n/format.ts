import { type Language, language } from './language.ts';

export interface Formats {
  number(value: number): string;
  percent(share: number): string;
  bytes(size: number): string;
  /** The day and the time. */
  moment(at: string | number): string;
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

const made = new Map<Language, Formats>();

export function useFormat(): Formats {
  const code = language.use();
  const formats =
    made.get(code) ?? formatsFor(navigator.languages.find((tag) => tag.split('-')[0] === code) ?? code);
  made.set(code, formats);
  return formats;
}

function formatsFor(locale: string): Formats {
  const units = BYTE_UNITS.map(
    (unit, index) =>
      new Intl.NumberFormat(locale, {
        style: 'unit',
        unit,
        unitDisplay: index ? 'short' : 'long',
        maximumFractionDigits: 1,
      }),
  );
  const day = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' });
  const moment = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' });
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  return {
    number: new Intl.NumberFormat(locale).format,
    percent: new Intl.NumberFormat(locale, { style: 'percent' }).format,
    bytes(size) {
      const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), units.length - 1);
      return units[power]?.format(size / 1000 ** power) ?? '';
    },
    moment: (at) => moment.format(new Date(at)),
    relative(at) {
      const ahead = new Date(at).getTime() - Date.now();
      if (Math.abs(ahead) > MONTH_MS) return day.format(new Date(at));
      const [unit, size] = TIME_UNITS.find(([, size]) => Math.abs(ahead) >= size) ?? ['second', Infinity];
      return relative.format(Math.round(ahead / size) || 0, unit);
    },
  };
}
