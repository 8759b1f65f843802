import { setImmediate as nextTurn } from 'node:timers/promises';
import { BerthError } from '../../core/errors.ts';
import { KIB, LIMITS } from '../../core/limits.ts';
import type { Stat } from '../../files/backend.ts';
import { at } from '../../files/faults.ts';
import type { Files } from '../../files/files.ts';
import { inside, type Place } from '../../files/walk.ts';
import { childOf, quoted } from '../../namespace/paths.ts';
import { patternFor, type SavedEntry } from '../restic/entry.ts';
import { isAlike, isOutOfReach, type Origin } from './origin.ts';

export interface Wish {
  origin: Origin;
  destination: Place;
  /** What is there today stays, even if it differs. */
  onlyMissing: boolean;
}

export interface Differences {
  /** For restic, from the folder above the origin. None if all is as it was. */
  patterns: string[];
  bytes: number;
  /** Those that differ and stay as they are, and those that a rule keeps out. */
  skipped: number;
}

export type Verdict = 'bring' | 'skip' | 'alike';

// Restic tries every pattern on every file, and takes them as arguments.
const MOST_PATTERNS = 500;
const PATTERN_BYTES = 256 * KIB;

/** Compares a snapshot's listing with today, so that one lost file does not need room for its whole folder. */
export async function differences(
  files: Files,
  wish: Wish,
  entries: AsyncIterable<SavedEntry>,
): Promise<Differences | undefined> {
  const depth = wish.origin.saved.length;
  const wanted: string[] = [];
  let [seen, bytes, skipped] = [0, 0, 0];
  /** The last entry that was decided with all that is in it. */
  let decided: { trail: string[]; verdict: Verdict } | undefined;
  for await (const entry of entries) {
    if (++seen % 256 === 0) await nextTurn();
    const trail = entry.segments.slice(depth);
    if (
      !decided?.trail.every((name, index) => trail[index] === name) ||
      trail.length === decided.trail.length
    ) {
      const { verdict } = await judge(files, wish, trail, entry);
      decided = verdict === 'alike' ? undefined : { trail, verdict };
      // An empty mount point is nothing that a member has lost.
      if (verdict === 'skip' && entry.type !== 'directory') skipped++;
      if (
        verdict === 'bring' &&
        wanted.push(patternFor(entry.segments.slice(depth - 1))) > LIMITS.restoredItems
      )
        throw new BerthError(
          'too_large',
          `More than ${LIMITS.restoredItems} things differ in ${quoted(wish.destination.path)}. Restore one of its folders at a time.`,
        );
    }
    if (decided?.verdict === 'bring') bytes += entry.size;
  }
  if (seen === 0) return undefined;
  const tooMany = wanted.length > MOST_PATTERNS || Buffer.byteLength(wanted.join()) > PATTERN_BYTES;
  return { patterns: tooMany ? [patternFor(wish.origin.saved.slice(-1))] : wanted, bytes, skipped };
}

/** What becomes of one saved thing, whose folder is there today. */
export async function judge(
  files: Files,
  wish: Wish,
  trail: string[],
  saved: Parameters<typeof isAlike>[0],
): Promise<{ verdict: Verdict; now?: Stat }> {
  if (saved.type === 'other' || isBarred(files, wish, trail)) return { verdict: 'skip' };
  const place = inside(wish.destination, ...trail);
  const now = (await at(place.path, () => place.backend.probe(place.segments)))?.stat;
  if (!now) return { verdict: 'bring' };
  if (isAlike(saved, now)) return { verdict: 'alike', now };
  return { verdict: wish.onlyMissing || now.type === 'other' ? 'skip' : 'bring', now };
}

export function isBarred(files: Files, { origin, destination }: Wish, trail: string[]): boolean {
  return [origin, destination].some(({ area, segments, path }) =>
    isOutOfReach(files, { area, segments: [...segments, ...trail], path: childOf(path, ...trail) }),
  );
}
