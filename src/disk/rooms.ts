import PQueue from 'p-queue';
import { type BerthError, explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Claim, Room } from '../files/room.ts';
import type { Audit } from '../store/audit.ts';
import type { Binned, Bins } from './bins.ts';
import { type Ledger, type Part, sum } from './ledger.ts';
import type { Meter } from './meter.ts';
import type { Payer, Payers } from './payers.ts';
import type { Volume } from './volume.ts';
import { inReserve, overLimit } from './words.ts';

interface Given {
  ledger: Ledger;
  payers: Payers;
  meter: Meter;
  bins: Bins;
  volume: Volume;
  audit: Pick<Audit, 'record'>;
  log: Log;
}

/** What one write asks for, beyond what it holds already. */
interface Need {
  /** Against the limit, so less what the write replaces. */
  counted: number;
  /** Of the disk, where the old file lies until the new one is whole. */
  fresh: number;
}

/** In bytes, read anew after each item that is erased. */
interface Shortfall {
  ofLimit(): number;
  ofReserve(): number;
}

/** The one check of whether more fits, for everything that Berth writes for a member. */
export class Rooms {
  readonly #given: Given;
  /** By payer, so that two writes do not both purge for the same shortfall. */
  readonly #purges = new Map<string, PQueue>();

  constructor(given: Given) {
    this.#given = given;
  }

  /** With an id that is no user's, folder's or project's, only the reserve applies. */
  of(areaId: string, part: Part): Room {
    return {
      claim: (replaces = 0) => this.#claim(areaId, part, replaces),
      touch: () => this.#touch(areaId),
    };
  }

  /** How much its figures can lack, at most: what containers added since, and what a walk missed. */
  unseen({ areas }: Payer): number {
    const { ledger, volume } = this.#given;
    const added = areas.map((id) => volume.written - (ledger.get(id).exposedAt ?? volume.written));
    return Math.max(...added) + ledger.gone(areas);
  }

  /**
   * Erases the oldest trash until nothing is short. If all that may go would not be enough, it erases none.
   * `take` runs before the next purge begins, which would otherwise count the same room as its own.
   */
  async purge(payer: Payer, shortfall: Shortfall, take?: () => void): Promise<void> {
    const queue = this.#purges.get(payer.id) ?? new PQueue({ concurrency: 1 });
    this.#purges.set(payer.id, queue);
    try {
      await queue.add(async () => {
        await this.#purge(payer, shortfall).catch((error: unknown) =>
          this.#given.log.warn({ cause: explain(error) }, 'trash could not be purged'),
        );
        take?.();
      });
    } finally {
      if (queue.size + queue.pending === 0) this.#purges.delete(payer.id);
    }
  }

  #touch(areaId: string): void {
    const { ledger, payers, meter } = this.#given;
    const payer = payers.of(areaId);
    if (!payer) return;
    // What goes to the trash frees none of the disk, and yet can make room.
    ledger.get(payer.governs[0]).shortAt = undefined;
    meter.schedule(areaId, LIMITS.diskStaleSeconds * 1000);
  }

  #claim(areaId: string, part: Part, replaces: number): Claim {
    const { ledger, payers, meter } = this.#given;
    const payer = payers.of(areaId);
    let [reached, held, settled] = [0, 0, false];
    return {
      reach: async (bytes) => {
        if (bytes <= reached) return this.#keepReserve(payer);
        const need = { counted: Math.max(0, bytes - replaces) - held, fresh: bytes - reached };
        const isTight = this.#isTight(payer, need, reached === 0);
        // No await may come between the check and the holding, or two writes could both pass.
        const take = (): void => {
          const refusal = isTight && this.#refusal(payer, need, held);
          if (refusal) throw refusal;
          reached = bytes;
          if (!payer || settled) return;
          held += need.counted;
          ledger.get(areaId).claimed += need.counted;
        };
        return isTight && payer ? this.#makeRoom(payer, need, take) : take();
      },
      settle: (bytes) => {
        if (settled || !payer) return;
        settled = true;
        ledger.get(areaId).claimed -= held;
        if (bytes !== undefined) ledger.add(areaId, part, bytes - replaces);
        if (reached > 0) meter.schedule(areaId, LIMITS.diskStaleSeconds * 1000);
      },
    };
  }

  /** For a write that had its room: others may have filled the disk since. */
  async #keepReserve(payer: Payer | undefined): Promise<void> {
    const need = { counted: 0, fresh: 0 };
    if (this.#belowReserve(need) <= 0) return;
    if (payer) await this.#makeRoom(payer, need);
    if (this.#belowReserve(need) > 0) throw inReserve(this.#given.volume.space());
  }

  #isTight(payer: Payer | undefined, need: Need, isFirst: boolean): boolean {
    if (this.#belowReserve(need) > 0) return true;
    if (!payer) return false;
    if (isFirst) this.#given.volume.poll();
    return this.#overLimit(payer, need) + (isFirst ? this.unseen(payer) : 0) > 0;
  }

  /** Measures first, since the shell may have deleted things, and nothing is purged or refused on an old figure. */
  async #makeRoom(payer: Payer, need: Need, take?: () => void): Promise<void> {
    const { ledger, meter, volume } = this.#given;
    const ofLimit = (): number => this.#overLimit(payer, need);
    const short = Math.max(ofLimit(), this.#belowReserve(need));
    const figure = ledger.get(payer.governs[0]);
    const mayFit = volume.freed - (figure.shortAt ?? -Infinity) >= short;
    const mayBeOver = (): boolean => ofLimit() + ledger.gone(payer.areas) > 0;
    // A run of refusals needs one walk, unless enough has been deleted since. A purge cannot be undone.
    const mayRest = short <= 0 ? !mayBeOver() : !mayFit && ledger.used(payer.governs, 'trash') === 0;
    if (short > 0 && !mayRest) figure.shortAt = volume.freed;
    await meter.refresh(payer.areas, LIMITS.diskRefusalWaitSeconds * 1000, { mayRest, isOver: mayBeOver });
    await this.purge(payer, { ofLimit, ofReserve: () => this.#belowReserve(need) }, take);
  }

  #refusal(payer: Payer | undefined, need: Need, held: number): BerthError | undefined {
    const { ledger, volume } = this.#given;
    if (payer?.limit && this.#overLimit(payer, need) > 0)
      return overLimit(payer, payer.limit, ledger.used(payer.areas), held + need.counted);
    return this.#belowReserve(need) > 0 ? inReserve(volume.space()) : undefined;
  }

  /** A write that adds nothing, such as one that shortens a file, is within any limit. */
  #overLimit({ limit, areas }: Payer, { counted }: Need): number {
    if (limit === null || counted <= 0) return -Infinity;
    const { ledger } = this.#given;
    return ledger.used(areas) + sum(areas.map((id) => ledger.get(id).claimed)) + counted - limit;
  }

  #belowReserve({ fresh }: Need): number {
    return fresh - this.#given.volume.space().spare;
  }

  /**
   * A deleted project may hold other people's work, so it goes only if the rest is too little for its owner's limit,
   * and never because somebody else has filled the disk.
   */
  async #purge(payer: Payer, { ofLimit, ofReserve }: Shortfall): Promise<void> {
    const { ledger, payers, bins, meter, audit } = this.#given;
    const short = (): number => Math.max(ofLimit(), ofReserve());
    const inTrash = (): number => ledger.used(payer.governs, 'trash');
    const wouldHelp = (): boolean => short() > 0 && short() <= inTrash();
    // One walk is too little to erase by: it counts twice what the shell moves ahead of it.
    if (wouldHelp() && ofLimit() > 0) await meter.renew(payer.areas, () => ofLimit() > 0);
    if (!wouldHelp()) return;
    const projects = payer.governs.flatMap((id) => bins.projects(id));
    let inProjects = 0;
    for (const project of projects) inProjects += await project.weigh();
    const needsProject = (): boolean => ofLimit() > inTrash() - inProjects;
    if (!needsProject() && short() > inTrash() - inProjects) return;

    let [count, bytes] = [0, 0];
    async function erase(item: Binned): Promise<number> {
      const freed = await item.weigh();
      await item.erase();
      ledger.add(item.areaId, 'trash', -freed);
      meter.schedule(item.areaId, LIMITS.diskStaleSeconds * 1000);
      [count, bytes] = [count + 1, bytes + freed];
      return freed;
    }
    for (const project of projects.sort(byAge)) if (needsProject()) inProjects -= await erase(project);
    const holders = payer.governs.flatMap((id) => payers.holder(id) ?? []);
    const files = (await Promise.all(holders.map((holder) => bins.files(holder)))).flat();
    for (const file of files.sort(byAge)) if (short() > 0) await erase(file);
    if (count === 0) return;
    const subject = payer.kind === 'user' ? { id: payer.id, username: payer.name } : undefined;
    audit.record('security.trash_purged', { subject, details: { [payer.kind]: payer.name, count, bytes } });
  }
}

function byAge(one: Binned, other: Binned): number {
  return one.deletedMs - other.deletedMs;
}
