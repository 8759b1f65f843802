import { DAY_MS } from '../core/time.ts';
import { closesRound, type Snapshot } from './restic/snapshot.ts';

export interface Retention {
  days: number;
  weeks: number;
  months: number;
}

type Dated = Pick<Snapshot, 'id' | 'round' | 'part' | 'taken_at'>;

const dayOf = (time: Date): number => Date.UTC(time.getFullYear(), time.getMonth(), time.getDate()) / DAY_MS;

const PERIODS: Record<keyof Retention, (time: Date) => number> = {
  days: dayOf,
  // Day 0 was a Thursday, and a week begins on Monday.
  weeks: (time) => Math.floor((dayOf(time) + 3) / 7),
  months: (time) => 12 * time.getFullYear() + time.getMonth(),
};

/**
 * The snapshots that can go. Kept are: all of the last `days`; the last round of each of so many days, weeks and
 * months; and the last of each part that still exists, in case it has failed since. Only periods that have a round
 * count, so a box that was switched off for a year, or whose clock jumped, loses nothing by that.
 */
export function expired<Each extends Dated>(
  snapshots: Each[],
  keep: Retention,
  parts: Set<string>,
  now: number,
): Each[] {
  const newestFirst = snapshots.toSorted((a, b) => b.taken_at.localeCompare(a.taken_at));
  const closing = newestFirst.filter(closesRound);
  const isRecent = ({ taken_at }: Dated): boolean => Date.parse(taken_at) > now - keep.days * DAY_MS;

  const rounds = new Set(newestFirst.filter(isRecent).map(({ round }) => round));
  // The rounds of one person do not push out those of the box, or of another.
  for (const subject of new Set(closing.map(({ part }) => part))) {
    const own = closing.filter(({ part }) => part === subject);
    for (const period of ['days', 'weeks', 'months'] as const) {
      const lasts = firstOfEach(own, ({ taken_at }) => PERIODS[period](new Date(taken_at)));
      for (const { round } of lasts.slice(0, keep[period])) rounds.add(round);
    }
  }
  const lasts = new Set(firstOfEach(newestFirst, ({ part }) => part).filter(({ part }) => parts.has(part)));
  return snapshots.filter((each) => !rounds.has(each.round) && !lasts.has(each));
}

function firstOfEach<Item>(items: Item[], kindOf: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => !seen.has(kindOf(item)) && seen.add(kindOf(item)));
}
