import { Buckets } from '../core/buckets.ts';
import { LIMITS } from '../core/limits.ts';
import type { Principal } from '../policy/principal.ts';

/** The rates of requests. Each method gives the seconds to wait, or 0. */
export class Throttle {
  readonly #strangers = new Buckets(LIMITS.requestsOfStrangers);
  readonly #known: { byUser: Buckets; byNetwork: Buckets } | undefined;

  constructor(perSecond: number) {
    // An address gets more, since an app calls for all its users from one.
    const rate = (times: number): Buckets =>
      new Buckets({ perSecond: times * perSecond, burst: 2 * times * perSecond });
    if (perSecond > 0) this.#known = { byUser: rate(1), byNetwork: rate(4) };
  }

  /** Apart from the others, so that a stranger behind a member's address cannot use up the member's share. */
  stranger(network: string): number {
    return this.#strangers.take(network);
  }

  known({ user, credential }: Principal, network: string): number {
    if (!this.#known) return 0;
    return this.#known.byUser.take(user?.id || String(credential?.id)) || this.#known.byNetwork.take(network);
  }
}
