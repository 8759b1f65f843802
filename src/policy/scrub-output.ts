import { LIMITS } from '../core/limits.ts';
import type { LiveOutput } from '../runtime/commands.ts';
import type { Captured, Report } from '../runtime/reports.ts';
import type { Holdings } from '../secrets/vault.ts';
import type { Group } from './group.ts';
import { Scrubber } from './scrub.ts';
import { ScrubbedLive } from './scrub-live.ts';
import { addressPattern } from './scrub-patterns.ts';
import { ScrubStream, WORD_PATIENCE_MS } from './scrub-stream.ts';

interface Reader {
  user: { id: string };
  group: Pick<Group, 'scrub'>;
}

/** What the last read of a background command left over. */
interface Reading {
  stream: ScrubStream;
  grewAt: number;
}

/** Every way in which output reaches a person or a model. Files never pass through here. */
export class Scrubbing {
  readonly #holdingsOf: (userId: string) => Holdings;
  readonly #addresses: RegExp | undefined;
  readonly #scrubbers = {
    standard: new WeakMap<Holdings, Scrubber>(),
    broad: new WeakMap<Holdings, Scrubber>(),
  };
  readonly #readings = new Map<string, Map<string, Reading>>();

  constructor(holdingsOf: (userId: string) => Holdings, addresses: string[]) {
    this.#holdingsOf = holdingsOf;
    this.#addresses = addressPattern(addresses);
  }

  /** Before it is cut or paged. */
  text(reader: Reader, text: string): string {
    return this.#scrubberOf(reader).text(text);
  }

  live(reader: Reader, live: LiveOutput): ScrubbedLive {
    return new ScrubbedLive(live, () => this.#scrubberOf(reader));
  }

  /** With the id of a background command, its successive reports are read as one text. */
  report(reader: Reader, report: Report, processId?: string): Report {
    const scrubbed = (name: 'stdout' | 'stderr'): Captured => {
      const fresh = (): Reading => ({ stream: new ScrubStream(() => this.#scrubberOf(reader)), grewAt: 0 });
      const reading = processId ? this.#reading(reader.user.id, `${processId} ${name}`, fresh) : fresh();
      return read(reading, report[name], report.running);
    };
    return { ...report, stdout: scrubbed('stdout'), stderr: scrubbed('stderr') };
  }

  release(userId: string): void {
    this.#readings.delete(userId);
  }

  #scrubberOf({ user, group }: Reader): Scrubber {
    const holdings = this.#holdingsOf(user.id);
    const known = this.#scrubbers[group.scrub].get(holdings);
    if (known) return known;
    const scrubber = new Scrubber({
      secrets: holdings.sensitive.map(({ value }) => value),
      plain: Object.values(holdings.variables),
      addresses: this.#addresses,
      broad: group.scrub === 'broad',
    });
    this.#scrubbers[group.scrub].set(holdings, scrubber);
    return scrubber;
  }

  #reading(userId: string, key: string, fresh: () => Reading): Reading {
    const readings = this.#readings.get(userId) ?? new Map<string, Reading>();
    const reading = readings.get(key) ?? fresh();
    readings.delete(key);
    this.#readings.set(userId, readings.set(key, reading));
    const [oldest = ''] = readings.keys();
    if (readings.size > 4 * LIMITS.backgroundJobs) readings.delete(oldest);
    return reading;
  }
}

function read(reading: Reading, { head, cut }: Captured, running: boolean): Captured {
  const { stream } = reading;
  if (head) reading.grewAt = Date.now();
  const rest = (): string =>
    running && Date.now() - reading.grewAt < WORD_PATIENCE_MS ? stream.pause() : stream.flush();
  if (!cut) return { head: stream.push(head) + rest() };
  return {
    head: stream.push(head).replace(/\n$/, ''),
    cut: { ...cut, tail: stream.resume(cut.tail) + rest() },
  };
}
