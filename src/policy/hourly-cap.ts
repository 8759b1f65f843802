import { BerthError } from '../core/errors.ts';

const MINUTE_MS = 60_000;

/** A sliding hour for each user, counted by the minute so that its size does not depend on the cap. */
export class HourlyCap {
  readonly #most: number;
  readonly #now: () => number;
  readonly #users = new Map<string, { total: number; minutes: { minute: number; calls: number }[] }>();

  constructor(most: number, now: () => number = Date.now) {
    this.#most = most;
    this.#now = now;
  }

  take(userId: string): void {
    const now = this.#now();
    const minute = Math.floor(now / MINUTE_MS);
    const used = this.#users.get(userId) ?? { total: 0, minutes: [] };
    this.#users.set(userId, used);
    while (used.minutes[0] && used.minutes[0].minute < minute - 60)
      used.total -= used.minutes.shift()?.calls ?? 0;

    const oldest = used.minutes[0];
    if (oldest && used.total >= this.#most) {
      const seconds = Math.ceil(((oldest.minute + 61) * MINUTE_MS - now) / 1000);
      const wait = `Try again in ${Math.ceil(seconds / 60)} min.`;
      throw new BerthError(
        'rate_limited',
        `That is over the limit of ${this.#most} tool calls an hour. ${wait}`,
        {
          details: { retry_after: seconds },
        },
      );
    }
    const latest = used.minutes.at(-1);
    if (latest?.minute === minute) latest.calls++;
    else used.minutes.push({ minute, calls: 1 });
    used.total++;
  }
}
