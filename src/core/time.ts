export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** A time as the database keeps it: in this form, text sorts as time does. */
export function timestamp(fromNowMs = 0): string {
  return new Date(Date.now() + fromNowMs).toISOString();
}
