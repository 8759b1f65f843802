import { BerthError } from './errors.ts';
import { LIMITS } from './limits.ts';

export interface Rate {
  burst: number;
  perSecond: number;
}

/** Token buckets by name. Past a fixed number the oldest is forgotten, so a flood of names costs no memory. */
export class Buckets {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();
  readonly #rate: Rate;
  readonly #now: () => number;

  constructor(rate: Rate, now = (): number => performance.now()) {
    this.#rate = rate;
    this.#now = now;
  }

  /** The whole seconds until there is a token: 0 if there is one now. */
  wait(name: string): number {
    return this.#secondsFor(this.#refilled(name)?.tokens ?? 1);
  }

  /** Takes a token if there is one. Gives what `wait` gave before. */
  take(name: string): number {
    const bucket = this.#refilled(name) ?? this.#add(name);
    const seconds = this.#secondsFor(bucket.tokens);
    if (seconds === 0) bucket.tokens -= 1;
    return seconds;
  }

  /** For a cost that is known only afterwards. It may leave a debt. */
  spend(name: string, tokens: number): void {
    (this.#refilled(name) ?? this.#add(name)).tokens -= tokens;
  }

  giveBack(name: string): void {
    const bucket = this.#buckets.get(name);
    if (bucket) bucket.tokens += 1;
  }

  #secondsFor(tokens: number): number {
    return tokens >= 1 ? 0 : Math.ceil((1 - tokens) / this.#rate.perSecond);
  }

  #refilled(name: string): { tokens: number } | undefined {
    const bucket = this.#buckets.get(name);
    if (!bucket) return undefined;
    const now = this.#now();
    const gained = ((now - bucket.at) / 1000) * this.#rate.perSecond;
    bucket.tokens = Math.min(this.#rate.burst, bucket.tokens + gained);
    bucket.at = now;
    return bucket;
  }

  #add(name: string): { tokens: number } {
    const [oldest] = this.#buckets.keys();
    if (oldest !== undefined && this.#buckets.size >= LIMITS.buckets) this.#buckets.delete(oldest);
    const bucket = { tokens: this.#rate.burst, at: this.#now() };
    this.#buckets.set(name, bucket);
    return bucket;
  }
}

export function tooMany(what: string, seconds: number): BerthError {
  const wait = seconds === 1 ? 'a second' : `${seconds} seconds`;
  return new BerthError('rate_limited', `Too many ${what}. Try again in ${wait}.`, {
    details: { retry_after: seconds },
  });
}
