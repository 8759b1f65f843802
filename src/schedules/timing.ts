import { HOUR_MS } from '../core/time.ts';
import { nextAfter, type When } from './when.ts';

/** Where a schedule stands in time. It is stored, so a restart changes nothing. */
export interface Timing {
  /** Null while it is paused, and once a single run is over. */
  next_at: number | null;
  /** What the clock said when `next_at` was worked out, and in which zone. */
  planned_at: number;
  zone: string;
  /** The latest that `planned_at` has ever been. */
  reached: number;
}

/** A clock that goes back by more than this was wrong before, as cron has it. Less is waited out. */
export const CORRECTION_MS = 3 * HOUR_MS;

export function plan({ cron, at }: When, zone: string, now: number, reached = now): Timing {
  const next_at = cron === null ? at : nextAfter(cron, zone, now);
  return { next_at, planned_at: now, zone, reached: Math.max(reached, now) };
}

/** For a run that begins now. However many times were missed, it stands for them all. */
export function advance(schedule: When & Timing, zone: string, now: number): Timing {
  return plan({ cron: schedule.cron, at: null }, zone, now, schedule.reached);
}

/** The new timing, if the clock or the zone has changed under a recurring schedule. */
export function replan(schedule: When & Timing, zone: string, now: number): Timing | undefined {
  const { cron, next_at, planned_at, reached } = schedule;
  if (cron === null || next_at === null) return undefined;
  if (planned_at > now + CORRECTION_MS) return plan(schedule, zone, now, reached);
  // The clock was in the past for a while, as on a box with no battery, and this time has had its run.
  if (planned_at < reached - CORRECTION_MS && next_at <= reached && reached <= now)
    return plan(schedule, zone, reached);
  // A run that is owed is still made.
  if (zone !== schedule.zone && next_at > now)
    return plan(schedule, zone, Math.max(now, planned_at), reached);
  return undefined;
}
