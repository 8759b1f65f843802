import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { timestamp } from '../core/time.ts';
import { type Ledger, PARTS, sum } from './ledger.ts';
import type { Payers } from './payers.ts';
import type { Survey } from './survey.ts';
import type { Volume } from './volume.ts';

interface Given {
  ledger: Ledger;
  payers: Payers;
  survey: Pick<Survey, 'take'>;
  volume: Volume;
  log: Log;
}

interface Turns {
  running?: Promise<number>;
  next?: Promise<number>;
  endedAt: number;
  tookMs: number;
}

interface Wait {
  mayRest?: boolean;
  isOver?(): boolean;
}

// Under this, somebody who asks gets a new figure and not one that is resting.
const QUICK_MS = 1000;
const LOOKS_AT_ONCE = 16;

/** Decides when an area is measured, and keeps the ledger true. */
export class Meter {
  readonly #given: Given;
  readonly #turns = new Map<string, Turns>();
  readonly #queue = new PQueue({ concurrency: LIMITS.diskMeasurings });
  readonly #background = new PQueue({ concurrency: 1 });
  /** When each waiting area goes to the background queue. Infinity once it is in there. */
  readonly #due = new Map<string, number>();
  readonly #closing = new AbortController();

  constructor(given: Given) {
    this.#given = given;
  }

  /**
   * Measures those that can have changed, starting after this call. It never fails. What Berth writes or moves
   * during a walk can count twice, so such a walk is done again if its result `isOver` a limit.
   */
  async renew(ids: string[], isOver?: () => boolean): Promise<void> {
    const doubtful = ids.filter((id) => this.#inDoubt(id));
    const began = await Promise.all(doubtful.map((id) => this.#measure(id)));
    if (!isOver?.()) return;
    await this.renew(doubtful.filter((id, at) => this.#given.ledger.get(id).changes !== began[at]));
  }

  /** The same for a caller who waits: a large area is left to rest, and a slow one keeps its last figure. */
  async refresh(ids: string[], patienceMs: number, { mayRest = true, isOver }: Wait = {}): Promise<void> {
    const rested = ids.filter((id) => !mayRest || this.#isQuick(id) || this.isRested(id, 1));
    const waiting = new AbortController();
    const patience = sleep(patienceMs, 0, { ref: false, signal: waiting.signal }).catch(() => undefined);
    await Promise.race([this.renew(rested, isOver), patience]);
    waiting.abort();
  }

  /** For a listing: a few are refreshed while the caller waits, and the others in the background. */
  async look(ids: string[]): Promise<void> {
    const doubtful = ids.filter((id) => this.#inDoubt(id));
    const isDue = (id: string): boolean => this.isRested(id, LIMITS.diskBackgroundRest) || this.#isQuick(id);
    for (const id of doubtful.slice(LOOKS_AT_ONCE))
      if (this.#given.ledger.get(id).exposedAt === undefined) this.schedule(id, 0);
    await this.refresh(doubtful.slice(0, LOOKS_AT_ONCE).filter(isDue), LIMITS.diskLookWaitSeconds * 1000);
  }

  /** True once `factor` times the length of its last measuring has gone by. */
  isRested(id: string, factor: number): boolean {
    const turns = this.#turns.get(id);
    return !turns || performance.now() >= turns.endedAt + factor * turns.tookMs;
  }

  /** Notes that an area has changed, and has it measured in the background within about this time. */
  schedule(id: string, delayMs: number): void {
    const { ledger } = this.#given;
    ledger.update(id, { stale: true, changes: ledger.get(id).changes + 1 });
    const [due, wanted] = [this.#due.get(id), performance.now() + delayMs];
    if (due === undefined || (due !== Infinity && wanted < due)) this.#due.set(id, wanted);
  }

  /** For a timer. */
  startWhatIsDue(): void {
    const now = performance.now();
    for (const [id, due] of this.#due) {
      if (due > now || !this.isRested(id, LIMITS.diskBackgroundRest)) continue;
      this.#due.set(id, Infinity);
      void this.#background.add(() => {
        this.#due.delete(id);
        return this.renew([id]);
      });
    }
  }

  close(): void {
    this.#closing.abort();
    this.#background.clear();
  }

  #isQuick(id: string): boolean {
    return (this.#turns.get(id)?.tookMs ?? 0) < QUICK_MS;
  }

  #inDoubt(id: string): boolean {
    const { stale, exposedAt } = this.#given.ledger.get(id);
    return stale || exposedAt !== undefined;
  }

  /** Gives the figure's `changes` as the measuring began. Callers who arrive before then share it. */
  #measure(id: string): Promise<number> {
    const turns = this.#turns.get(id) ?? { endedAt: 0, tookMs: 0 };
    this.#turns.set(id, turns);
    turns.next ??= Promise.resolve(turns.running).then(() =>
      this.#queue.add(async () => {
        [turns.running, turns.next] = [turns.next, undefined];
        const { changes } = this.#given.ledger.get(id);
        const started = performance.now();
        await this.#take(id).catch((error: unknown) => {
          this.#given.log.warn({ id, cause: explain(error) }, 'disk use could not be measured');
        });
        turns.endedAt = performance.now();
        turns.tookMs = turns.endedAt - started;
        return changes;
      }),
    );
    return turns.next;
  }

  async #take(id: string): Promise<void> {
    const { ledger, payers, survey, volume } = this.#given;
    const { signal } = this.#closing;
    const holder = !signal.aborted && payers.holder(id);
    if (!holder) return;
    const figure = ledger.get(id);
    volume.poll();
    const [before, written, exposed] = [figure.parts, volume.written, figure.exposedAt !== undefined];
    const changes = figure.changes;
    const { parts, complete } = await survey.take(holder, before, signal);
    if (signal.aborted) return;
    // The walk may have missed what Berth wrote meanwhile. If it did not, that counts twice until the next one.
    for (const part of PARTS) parts[part] += Math.max(0, figure.parts[part] - before[part]);
    // Or what was purged during the walk would count again, and more would be purged for it.
    if (figure.parts.trash < before.trash) parts.trash = Math.min(parts.trash, figure.parts.trash);
    if (figure.exposedAt !== undefined) figure.exposedAt = written;
    const gone = Math.max(0, ledger.used([id]) - sum(Object.values(parts)));
    const stale = exposed || figure.exposedAt !== undefined || figure.changes !== changes || gone > 0;
    ledger.update(id, { parts, gone, complete, measuredAt: timestamp(), stale });
  }
}
