import { Buckets, tooMany } from '../core/buckets.ts';
import { LIMITS } from '../core/limits.ts';

export interface Attempt {
  /** The caller's address; for IPv6 its /64. */
  network: string;
  username: string;
  /** True if this user is signed in from that network already. */
  familiar: boolean;
}

/**
 * Bounds the guessing of passwords. One address runs dry long before a username does, and a familiar one does
 * not draw on the username's bucket, so a stranger cannot keep a member out.
 */
export class Attempts {
  readonly #byNetwork;
  readonly #byBoth;
  readonly #byUsername;

  constructor(now?: () => number) {
    this.#byNetwork = new Buckets(LIMITS.guessesByAddress, now);
    this.#byBoth = new Buckets(LIMITS.guessesByAddressAndUsername, now);
    this.#byUsername = new Buckets(LIMITS.guessesByUsername, now);
  }

  /** Counts the attempt at once, since many may be under way. The result takes it back, for a right password. */
  count({ network, username, familiar }: Attempt): () => void {
    const drawn: [Buckets, string][] = [
      [this.#byNetwork, network],
      [this.#byBoth, `${network} ${username}`],
    ];
    if (!familiar) drawn.push([this.#byUsername, username]);
    const seconds = Math.max(...drawn.map(([buckets, name]) => buckets.wait(name)));
    if (seconds > 0) throw tooMany('wrong passwords', seconds);
    for (const [buckets, name] of drawn) buckets.take(name);
    return () => {
      for (const [buckets, name] of drawn) buckets.giveBack(name);
    };
  }
}
