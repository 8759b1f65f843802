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
  spell?: Spell;
}

const RESERVE = 'reserve';

/** Watches what containers write. A payer is measured only once the disk has shrunk by all that it had left. */
export class Watch {
  readonly #given: Given;
  readonly #watched = new Map<string, Watched>();
  readonly #busy = new Set<string>();
  /** `floor` is the spare space after the first strike, or after containers were last stopped. */
  #reserve: (Spell & { floor: number }) | undefined;

  constructor(given: Given) {
    this.#given = given;
  }

  /** For a timer. */
  poll(): void {
    const { volume, exposure } = this.#given;
    const before = volume.written;
    volume.poll();
    exposure.update(before);
    if (exposure.payers.length === 0) return;
    this.#once(RESERVE, () => this.#guardReserve());
    for (const payer of exposure.payers)
      if (this.#isDue(payer)) this.#once(payer.id, () => this.#review(payer.id));
  }

  #once(key: string, work: () => Promise<void>): void {
    if (this.#busy.has(key)) return;
    this.#busy.add(key);
    work()
      .catch((error: unknown) => this.#given.log.warn({ cause: explain(error) }, 'disk use went unchecked'))
      .finally(() => this.#busy.delete(key));
  }

  #stateOf(id: string): Watched {
    const state = this.#watched.get(id) ?? { reviewedAt: performance.now(), growing: true };
    this.#watched.set(id, state);
    return state;
  }

  #isDue(payer: Payer): boolean {
    const { ledger, meter, rooms, volume } = this.#given;
    const state = this.#stateOf(payer.id);
    const rested = (factor: number): boolean => payer.areas.every((id) => meter.isRested(id, factor));
    const [used, unseen] = [ledger.used(payer.areas), rooms.unseen(payer)];
    state.spell = lasting(state.spell, used, payer.limit);
    if (payer.limit !== null) {
      const ceiling = state.spell ? state.spell.level + LIMITS.diskSlackBytes : payer.limit;
      if (used + unseen > ceiling) return state.growing || rested(LIMITS.diskWatchRest);
    }
    // Free space misses a write that a delete hides, and a layer on a disk that is out of sight.
    const seconds = volume.layers === 'unseen' ? LIMITS.diskBlindSeconds : LIMITS.diskStaleSeconds;
    if (performance.now() < state.reviewedAt + seconds * 1000) return false;
    return (unseen > 0 || volume.layers === 'unseen') && rested(LIMITS.diskBackgroundRest);
  }

  async #review(id: string): Promise<void> {
    const { ledger, payers, meter, rooms, exposure } = this.#given;
    const state = this.#stateOf(id);
    const { areas = [] } = payers.of(id) ?? {};
    const before = ledger.used(areas);
    await meter.renew(areas);
    state.reviewedAt = performance.now();
    state.growing = ledger.used(areas) > before + LIMITS.diskSlackBytes;

    // Read again, since an admin may have raised the limit during a long walk.
    const payer = payers.of(id);
    const limit = payer?.limit;
    if (payer?.id !== id || !limit) return;
    const used = (): number => ledger.used(payer.areas);
    await rooms.purge(payer, () => used() - limit);
    state.spell = lasting(state.spell, used(), limit);
    if (used() <= limit) return;
    const grown = used() - (state.spell?.level ?? limit);
    if (state.spell && grown <= LIMITS.diskSlackBytes) return;

    const strikes = state.spell?.strikes ?? new Strikes(this.#given);
    const [cause, why] = [`the limit of ${payer.kind} ${payer.name}`, limitWords(payer, limit, used())];
    await strikes.strike(exposure.suspects(payer), { cause, why, grown, urgent: false, orAll: true });
    // What was written until the writer ended must not count as writing on.
    await meter.renew(payer.areas);
    state.spell = { strikes, level: used() };
    state.growing = true;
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
    const strike = { cause: 'the reserve', why: reserveWords(box), grown, urgent, orAll: urgent };
    const stopped = await strikes.strike(exposure.suspects(), strike);
    const { spare } = volume.space();
    this.#reserve = { strikes, level: spare, floor: spell && !stopped ? spell.floor : spare };
  }
}

/** Whoever has deleted something starts afresh, so that separate accidents do not add up to a stopped container. */
function lasting(spell: Spell | undefined, used: number, limit: number | null): Spell | undefined {
  if (!spell || limit === null || used <= limit) return undefined;
  return used < spell.level - LIMITS.diskSlackBytes ? undefined : spell;
}
