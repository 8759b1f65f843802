import { Buckets, tooMany } from '../../core/buckets.ts';
import { LIMITS } from '../../core/limits.ts';
import { type CommandLine, classify, type Finding, textOf } from './classify.ts';
import { processorSeconds } from './patience.ts';
import { isPlain } from './shape.ts';

/** Everybody waits while a command line is read, so each user has only a small share of the daemon's time for it. */
export class CommandChecks {
  readonly #seconds: Buckets;
  readonly #used: () => number;

  constructor(used = processorSeconds, now?: () => number) {
    this.#seconds = new Buckets(LIMITS.commandCheckShare, now);
    this.#used = used;
  }

  classify(userId: string, line: CommandLine): Finding[] {
    if (isPlain(textOf(line))) return classify(line);
    const wait = this.#seconds.wait(userId);
    if (wait > 0) throw tooMany('commands that take long to check', wait);
    const start = this.#used();
    try {
      return classify(line);
    } finally {
      this.#seconds.spend(userId, this.#used() - start);
    }
  }
}
