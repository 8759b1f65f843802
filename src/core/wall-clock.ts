const formats = new Map<string, Intl.DateTimeFormat>();

/** As in `Friday, 2027-01-08, 09:30`. */
export function wallClock(at: Date | number | string, timeZone: string): string {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en', {
      timeZone,
      weekday: 'long',
      year: 'numeric',
      month: '2-digit',
      day: '2-digit',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    });
  formats.set(timeZone, format);
  const parts = format.formatToParts(new Date(at)).map(({ type, value }) => [type, value]);
  const { weekday, year, month, day, hour, minute } = Object.fromEntries(parts);
  return `${weekday}, ${year}-${month}-${day}, ${hour}:${minute}`;
}
