import { relative, sep } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import { LIMITS } from '../core/limits.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Ledger } from './ledger.ts';
import type { Meter } from './meter.ts';
import type { Payer, Payers } from './payers.ts';
import type { Suspect } from './strikes.ts';
import type { Volume } from './volume.ts';

interface Given {
  data: DataFolder;
  runtime: Runtime;
  ledger: Ledger;
  payers: Payers;
  meter: Meter;
  volume: Volume;
}

interface Reach {
  userId: string | undefined;
  /** By mount point, the area that is written there. Undefined for a linked directory, and for memory. */
  areas: Record<string, string | undefined>;
}

/** Which areas the running containers can write to. Nothing else changes behind Berth's back. */
export class Exposure {
  readonly #given: Given;
  #reaches = new Map<Computer, Reach>();
  #areas = new Set<string>();
  #outdated = false;
  payers: Payer[] = [];

  constructor(given: Given) {
    this.#given = given;
  }

  /** After a change of access or of a limit. */
  doubt(): void {
    this.#outdated = true;
  }

  /** `written` is the volume's count from before any container that is new here can have run. */
  update(written: number): void {
    const { runtime, ledger, payers, meter } = this.#given;
    const running = runtime.connected();
    const known = this.#outdated ? undefined : this.#reaches;
    if (known?.size === running.length && running.every((each) => known.has(each))) return;
    this.#outdated = false;
    this.#reaches = new Map(running.map((each) => [each, known?.get(each) ?? this.#reachOf(each)]));

    const before = this.#areas;
    this.#areas = new Set(
      [...this.#reaches.values()].flatMap(({ areas }) => Object.values(areas).flatMap((id) => id ?? [])),
    );
    for (const id of this.#areas) if (!before.has(id)) ledger.update(id, { exposedAt: written, stale: true });
    for (const id of before) {
      if (this.#areas.has(id)) continue;
      ledger.update(id, { exposedAt: undefined });
      meter.schedule(id, LIMITS.diskPollMs);
    }
    const all = [...this.#areas].flatMap((id) => payers.of(id) ?? []);
    this.payers = [...new Map(all.map((payer) => [payer.governs[0], payer])).values()];
  }

  /** Those that can write to what a payer governs, or with none, to the data folder's disk. */
  suspects(payer?: Payer): Suspect[] {
    const { payers, volume } = this.#given;
    return [...this.#reaches].flatMap(([computer, { userId, areas }]) => {
      const counts = (at: string, id: string | undefined): boolean =>
        id !== undefined && (payer ? payer.governs.includes(id) : at !== '/' || volume.layers !== 'other');
      const places = Object.fromEntries(Object.entries(areas).map(([at, id]) => [at, counts(at, id)]));
      if (!computer.link.connected || !Object.values(places).includes(true)) return [];
      const user = userId === undefined ? undefined : payers.holder(userId);
      return { computer, places, user: user && { id: user.id, username: user.name } };
    });
  }

  #reachOf({ id, host }: Computer): Reach {
    const plan = host.plan(id);
    const reach: Reach = { userId: undefined, areas: { '/': plan && !plan.sealed ? id : undefined } };
    for (const { source, target, writable } of plan?.mounts ?? []) {
      const [top, areaId] = relative(this.#given.data.root, source).split(sep);
      if (top === 'users') reach.userId = areaId;
      if (writable) reach.areas[target] = top === 'users' || top === 'spaces' ? areaId : undefined;
    }
    return reach;
  }
}
