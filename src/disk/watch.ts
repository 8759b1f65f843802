import { explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Audit } from '../store/audit.ts';
import type { Exposure } from './exposure.ts';
import type { Ledger } from './ledger.ts';
import type { Meter } from './meter.ts';
import type { Payer, Payers } from './payers.ts';
import type { Rooms } from './rooms.ts';
import { Strikes } from './strikes.ts';
import type { Volume } from './volume.ts';
import { limitWords, reserveWords } from './words.ts';

interface Given {
  ledger: Ledger;
  payers: Payers;
  meter: Meter;
  rooms: Rooms;
  exposure: Exposure;
  volume: Volume;
  audit: Pick<Audit, 'record'>;
  log: Log;
}

/** `level` is where things stood after the last strike. */
interface Spell {
  strikes: Strikes;
  level: number;
}

interface Watched {
  reviewedAt: number;
  /** It had grown at its last review, so it gets no rest. */
  growing: boolean;
  /** The least that it governed since then. Trash is purged only for growth past that. */
  least: number;
  spell?: Spell;
}

const RESERVE = 'reserve';
/** Time enough for a guest in good health to find a writer and end it. */
const LEAST_WAIT_MS = 500;

/** Watches what containers write. A payer is measured only once the disk has shrunk by all that it had left. */
export class Watch {
  readonly #given: Given;
  readonly #watched = new Map<string, Watched>();
  readonly #busy = new Set<string>();
  /** `floor` is the spare space after the first strike, or after containers were last stopped. */
  #reserve: (Spell & { floor: number }) | undefined;
  /** For the guests' answers, until the spare space is `below` this: a writer may be starving its guest. */
  #waiting: { below: number; from: number; end(): void } | undefined;

  constructor(given: Given) {
    this.#given = given;
  }

  /** For a timer. */
  poll(): void {
    const { volume, exposure } = this.#given;
    const before = volume.written;
    volume.poll();
    exposure.update(before);
    const waiting = this.#waiting;
    if (waiting && performance.now() >= waiting.from && volume.space().spare < waiting.below) waiting.end();
    if (exposure.payers.length === 0) return;
    this.#once(RESERVE, () => this.#guardReserve());
    for (const payer of exposure.payers)
      if (this.#isDue(payer)) this.#once(payer.governs[0], () => this.#review(payer.governs[0]));
  }

  #once(key: string, work: () => Promise<void>): void {
    if (this.#busy.has(key)) return;
    this.#busy.add(key);
    work()
      .catch((error: unknown) => this.#given.log.warn({ cause: explain(error) }, 'disk use went unchecked'))
      .finally(() => this.#busy.delete(key));
  }

  #stateOf({ governs }: Payer): Watched {
    const now = this.#given.ledger.used(governs);
    const state = this.#watched.get(governs[0]) ?? {
      reviewedAt: performance.now(),
      growing: true,
      least: now,
    };
    state.least = Math.min(state.least, now);
    this.#watched.set(governs[0], state);
    return state;
  }

  #isDue(payer: Payer): boolean {
    const { ledger, meter, rooms, volume } = this.#given;
    const state = this.#stateOf(payer);
    const rested = (factor: number): boolean => payer.areas.every((id) => meter.isRested(id, factor));
    const unseen = rooms.unseen(payer);
    state.spell = this.#lasting(state.spell, payer);
    if (payer.limit !== null) {
      const left = state.spell
        ? state.spell.level + LIMITS.diskSlackBytes - ledger.used(payer.governs)
        : payer.limit - ledger.used(payer.areas);
      if (unseen > left) return state.growing || rested(LIMITS.diskWatchRest);
    }
    // Free space misses a write that a delete hides, and a layer on a disk that is out of sight.
    const seconds = volume.layers === 'unseen' ? LIMITS.diskBlindSeconds : LIMITS.diskStaleSeconds;
    if (performance.now() < state.reviewedAt + seconds * 1000) return false;
    return (unseen > 0 || volume.layers === 'unseen') && rested(LIMITS.diskBackgroundRest);
  }

  async #review(id: string): Promise<void> {
    const { ledger, payers, meter, rooms, exposure } = this.#given;
    const first = payers.of(id);
    if (!first) return;
    const state = this.#stateOf(first);
    const before = ledger.used(first.governs);
    await meter.renew(first.areas, () => ledger.used(first.areas) > (first.limit ?? Infinity));
    state.reviewedAt = performance.now();
    state.growing = ledger.used(first.governs) > before + LIMITS.diskSlackBytes;

    // Read again, since an admin may have raised the limit during a long walk.
    const payer = payers.of(id);
    const limit = payer?.limit;
    if (payer?.governs[0] !== id || !limit) return;
    const [used, governed] = [() => ledger.used(payer.areas), () => ledger.used(payer.governs)];
    if (governed() > state.least)
      await rooms.purge(payer, { ofLimit: () => used() - limit, ofReserve: () => 0 });
    state.least = governed();
    state.spell = this.#lasting(state.spell, payer);
    if (used() <= limit) return;
    const grown = state.spell ? governed() - state.spell.level : used() - limit;
    if (state.spell && grown <= LIMITS.diskSlackBytes) return;

    const strikes = state.spell?.strikes ?? new Strikes(this.#given);
    const [cause, why] = [`the limit of ${payer.kind} ${payer.name}`, limitWords(payer, limit, used())];
    const suspects = exposure.suspects(payer);
    // Among several people a guess would let one of them have the others' programs ended.
    const stops = new Set(suspects.map(({ user }) => user?.id)).size > 1 ? 'seen' : 'anybody';
    await strikes.strike(suspects, { cause, why, grown, urgent: false, stops });
    // What was written until the writer ended must not count as writing on.
    await meter.renew(payer.areas);
    state.spell = { strikes, level: governed() };
    state.growing = true;
  }

  /** Whoever has deleted something starts afresh, so that separate accidents do not add up to a stopped container. */
  #lasting(spell: Spell | undefined, { limit, areas, governs }: Payer): Spell | undefined {
    const { ledger } = this.#given;
    if (!spell || limit === null || ledger.used(areas) <= limit) return undefined;
    return ledger.used(governs) < spell.level - LIMITS.diskSlackBytes ? undefined : spell;
  }

  /** Measures nothing, since there is no time for a walk. */
  async #guardReserve(): Promise<void> {
    const { volume, exposure, log } = this.#given;
    const box = volume.space();
    if (!box.low) this.#reserve = undefined;
    const spell = this.#reserve;
    if (spell) {
      spell.level = Math.max(spell.level, box.spare);
      spell.floor = Math.max(spell.floor, box.spare);
    }
    const grown = (spell?.level ?? 0) - box.spare;
    if (!box.low || (spell && grown <= Math.min(LIMITS.diskSlackBytes, box.reserve / 8))) return;
    if (!spell) log.warn({ free: box.free, reserve: box.reserve }, 'the disk is down to its reserve');

    // The writer may be no container at all, so everybody is stopped only when the databases are in danger.
    const urgent =
      spell !== undefined && box.spare < Math.min(-box.reserve / 2, spell.floor - box.reserve / 8);
    const strikes = spell?.strikes ?? new Strikes(this.#given);
    const strike = { cause: 'the reserve', why: reserveWords(box), grown, urgent };
    const outOfTime = new Promise<undefined>((resolve) => {
      const below = Math.min(-box.reserve / 2, box.spare - box.reserve / 8);
      this.#waiting = { below, from: performance.now() + LEAST_WAIT_MS, end: () => resolve(undefined) };
    });
    const stopped = await strikes
      .strike(exposure.suspects(), { ...strike, stops: urgent ? 'anybody' : 'likely', outOfTime })
      .finally(() => {
        this.#waiting = undefined;
      });
    const { spare } = volume.space();
    this.#reserve = { strikes, level: spare, floor: spell && !stopped ? spell.floor : spare };
  }
}
