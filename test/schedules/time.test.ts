import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/core/time.ts';
import { wallClock } from '../../src/core/wall-clock.ts';
import { zoneNamed } from '../../src/core/zones.ts';
import { describeCron } from '../../src/schedules/repeat.ts';
import { nextAfter, parseAt, parseCron } from '../../src/schedules/when.ts';
import '../support/seed.ts';

const ROME = 'Europe/Rome';
const NOW = Date.parse('2027-01-15T12:00Z');

function times(cron: string, zone: string, from: number, to: number): number[] {
  const found = [];
  for (let at = nextAfter(cron, zone, from); at !== null && at <= to; at = nextAfter(cron, zone, at))
    found.push(at);
  return found;
}
const between = (cron: string, from: string, to: string) =>
  times(cron, ROME, Date.parse(from), Date.parse(to)).map((at) => new Date(at).toISOString().slice(8, 16));

test('a zone is taken in any spelling, and given its present name', () => {
  const given = ['europe/ROME', ' utc', 'Etc/UTC', 'US/Eastern', 'asia/kolkata', 'Europe/Kiev', 'etc/gmt+5'];
  expect(given.map(zoneNamed)).toEqual([
    ROME,
    'UTC',
    'UTC',
    'America/New_York',
    'Asia/Kolkata',
    'Europe/Kyiv',
    'Etc/GMT+5',
  ]);
  for (const name of ['', 'Rome', 'BST', '+02:00', 'Europe/Nowhere', 'Europe/../../etc', 'SystemV/EST5'])
    expect(zoneNamed(name), name).toBeUndefined();
  expect(wallClock('2027-01-15T23:05Z', ROME)).toBe('Saturday, 2027-01-16, 00:05');
});

test('a time in the skipped hour runs when the clocks have jumped, and an interval just goes on', () => {
  expect(between('30 2 * * *', '2027-03-27T00:00Z', '2027-03-29T12:00Z')).toEqual([
    '27T01:30',
    '28T01:00',
    '29T00:30',
  ]);
  expect(between('30 2,14 * * *', '2027-03-28T00:00Z', '2027-03-28T23:00Z')).toEqual([
    '28T01:00',
    '28T12:30',
  ]);
  expect(between('30 * * * *', '2027-03-28T00:00Z', '2027-03-28T02:00Z')).toEqual(['28T00:30', '28T01:30']);
});

test('a time in the repeated hour runs once, and an interval runs through both', () => {
  expect(between('30 2 * * *', '2027-10-30T12:00Z', '2027-11-01T12:00Z')).toEqual(['31T00:30', '01T01:30']);
  expect(between('30 2 * * *', '2027-10-31T01:10Z', '2027-11-01T12:00Z')).toEqual(['01T01:30']);
  expect(between('30 * * * *', '2027-10-31T00:00Z', '2027-10-31T02:00Z')).toEqual(['31T00:30', '31T01:30']);
});

// Among them changes of half an hour, of two hours and at midnight.
const CHANGES = [
  [ROME, '2027-03-28', '2027-10-31'],
  ['America/New_York', '2027-03-14', '2027-11-07'],
  ['Australia/Lord_Howe', '2027-04-04', '2027-10-03'],
  ['Antarctica/Troll', '2027-03-28', '2027-10-31'],
  ['America/Santiago', '2027-04-04', '2027-09-05'],
  ['America/Havana', '2027-03-14', '2027-11-07'],
  ['America/Nuuk', '2027-03-28', '2027-10-31'],
].flatMap(([zone, ...days]) => days.map((day) => ({ zone, from: Date.parse(day) - DAY_MS })));
const STEP_MS = 15 * MINUTE_MS;
const sameDay = (a: number, b: number) => Math.floor(a / DAY_MS) === Math.floor(b / DAY_MS);

test('around a change of the clocks, the times are those that a person who watches the clock would choose', () => {
  const watched = CHANGES.map(({ zone, from }) => {
    const ticks = Array.from({ length: (2 * DAY_MS) / STEP_MS }, (_, index) => from + index * STEP_MS);
    const wallOf = (at: number) => Date.parse(`${wallClock(at, zone).split(', ').slice(1).join('T')}Z`);
    return { zone, ticks, walls: ticks.map(wallOf) };
  });
  for (const { zone, ticks, walls } of watched)
    expect(walls.at(-1) - walls[0], zone).not.toBe(ticks.at(-1) - ticks[0]);

  const hours = fc.option(fc.uniqueArray(fc.constantFrom(0, 1, 2, 3, 22, 23), { minLength: 1 }));
  fc.assert(
    fc.property(
      fc.constantFrom(...watched),
      fc.constantFrom(0, 15, 30, 45),
      hours,
      fc.nat(140),
      (day, minute, hours, start) => {
        const { zone, ticks, walls } = day;
        const matches = (wall: number) =>
          (wall % HOUR_MS) / MINUTE_MS === minute && (hours?.includes(new Date(wall).getUTCHours()) ?? true);
        const expected = ticks.filter((_, index) => {
          if (index <= start) return false;
          if (!hours) return matches(walls[index]);
          // A fixed time runs when the clock first reaches or passes it, unless that is on the next day, as in Nuuk.
          for (let wall = Math.max(...walls.slice(0, index)) + STEP_MS; wall <= walls[index]; wall += STEP_MS)
            if (matches(wall) && sameDay(wall, walls[index])) return true;
          return false;
        });
        expect(times(`${minute} ${hours ?? '*'} * * *`, zone, ticks[start], ticks.at(-1))).toEqual(expected);
      },
    ),
    { numRuns: 150 },
  );
});

test('a single time is read in the zone, and must lie ahead', () => {
  const at = (text: string) => new Date(parseAt(text, ROME, NOW).at).toISOString().slice(0, 16);
  expect(at('2027-07-01 09:00')).toBe('2027-07-01T07:00');
  expect(at('2027-07-01T09:00:00-04:00')).toBe('2027-07-01T13:00');
  expect(at('2027-07-01T09:00:00.000Z')).toBe('2027-07-01T09:00');
  expect(at('+90m')).toBe('2027-01-15T13:30');
  expect(at('2027-03-28 02:30')).toBe('2027-03-28T01:30');
  expect(at('2027-10-31 02:30')).toBe('2027-10-31T00:30');
  expect(at('2027-10-31T02:30+01:00')).toBe('2027-10-31T01:30');
  expect(() => at('2027-01-15 12:30')).toThrow('It is Friday, 2027-01-15, 13:00 in Europe/Rome');
  for (const text of ['tomorrow', '2027-02-30 09:00', '2027-07-01', '2027-07-01 25:00', '+5', ''])
    expect(() => at(text), text).toThrow('at: expected');
});

test('a cron expression is checked, and put into words where it has plain ones', () => {
  const words = (text: string) => describeCron(parseCron(text, ROME, NOW).cron);
  expect(words(' 30  7 * * MON-FRI')).toBe('Every weekday at 07:30');
  expect(words('0 18 * * 5-7,tue')).toBe('Every Tuesday, Friday, Saturday and Sunday at 18:00');
  expect(words('@daily')).toBe('Every day at 00:00');
  expect(words('*/15 * * * *')).toBe('Every 15 minutes');
  expect(words('5 */6 * * *')).toBe('Every 6 hours at :05');
  expect(words('0 9 L * *')).toBe('Every month on the last day at 09:00');
  for (const text of ['*/7 * * * *', '0 9 1 * 1', '0 9 * * 1#2', '0 9 * * 1-5/2', '0 0 29 2 *'])
    expect(words(text)).toBe(`By the cron expression ${text}`);
  for (const text of ['* * * * * *', '61 * * * *', '0 0 30 2 *', '2027-01-31T09:00', '@reboot', 'a b c d e'])
    expect(() => words(text), text).toThrow(/^cron: /);
});
