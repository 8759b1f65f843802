import { Buckets, tooMany } from '../../core/buckets.ts';
import { LIMITS } from '../../core/limits.ts';
import { type CommandLine, classify, type Finding, textOf } from './classify.ts';
import { processorSeconds } from './patience.ts';
import { isPlain } from './shape.ts';

// Far more than an everyday command takes.
const FREE_SECONDS = 0.02;

/** Everybody waits while a command line is read, so each user has only a small share of the daemon's time for it. */
export class CommandChecks {
  readonly #seconds: Buckets;
  readonly #used: () => number;

  constructor(used = processorSeconds, now?: () => number) {
    this.#seconds = new Buckets(LIMITS.commandCheckShare, now);
    this.#used = used;
  }

  classify(userId: string, line: CommandLine): Finding[] {
    // Plain ones have a share of their own, so that they still run after a long one. `eval` can make them slow too.
    const [share, free] = isPlain(textOf(line)) ? [`${userId} plain`, FREE_SECONDS] : [userId, 0];
    const wait = this.#seconds.wait(share);
    if (wait > 0) throw tooMany('commands that take long to check', wait);
    const start = this.#used();
    try {
      return classify(line);
    } finally {
      const cost = this.#used() - start - free;
      if (cost > 0) this.#seconds.spend(share, cost);
    }
  }
}
