import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { explain } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { type NetworkMode, NO_REACH } from '../core/reach.ts';
import type { Database } from '../store/database.ts';
import { AsRoot } from './as-root.ts';
import { Computer } from './computer.ts';
import { type Confinement, confinementOf } from './confinement.ts';
import { type Condition, conditionOf, type Health, healthOf } from './health.ts';
import { Host, type HostOptions } from './host.ts';
import type { Gap } from './network/firewall.ts';
import { prune } from './prune.ts';
import { enforce } from './reconcile.ts';
import { ComputerRecord, recordedAwake } from './records.ts';
import { SANDBOX_PREFIX } from './sandbox-records.ts';
import { SavedResults, type Sealing } from './saved-results.ts';
import { COMPUTER_LABEL, containerName, type Plan, STOP_GRACE_SECONDS } from './spec.ts';
import { WeakRegistry } from './weak-registry.ts';

export interface RuntimeStatus extends Condition {
  container: string;
  container_id: string | null;
  image: string;
  profile: 'open' | 'sealed';
  /** What its commands can reach. `problem` says why a mode is not enforced. */
  network: { mode: NetworkMode; enforced: boolean; problem: string | null };
}

export interface Ensured {
  container: string;
  container_id: string;
  action: 'reused' | 'started' | 'updated' | 'created' | 'recreated';
  reasons: string[];
}

const SETTLE_MS = 5000;
const CLOSED = { sealed: true, reach: NO_REACH };
const TEMPORARY_PREFIX = 'throwaway-';

/** All the computers of one installation. */
export class Runtime {
  readonly asRoot: AsRoot;
  readonly #host: Host;
  readonly #db: Database;
  readonly #sealing: () => Sealing;
  readonly #onDiscard: (id: string) => void;
  // Those that are awake are held by `Host.awake`, so a sleeping one costs no memory.
  readonly #computers = new WeakRegistry<Computer>();
  readonly #ticking: NodeJS.Timeout;
  readonly #temporary = new Map<string, { plan: HostOptions['plan']; computer: Computer }>();
  // Half of the places, so that somebody who logs in during boot does not queue behind everybody.
  readonly #background = new PQueue({ concurrency: LIMITS.concurrentReconciles / 2 });
  #closed = false;

  constructor(options: HostOptions & { db: Database; sealing(): Sealing; onDiscard(id: string): void }) {
    this.#host = new Host({ ...options, plan: (id) => (this.#temporary.get(id)?.plan ?? options.plan)(id) });
    this.asRoot = new AsRoot(this.#host);
    this.#onDiscard = options.onDiscard;
    this.#db = options.db;
    this.#sealing = options.sealing;
    const { awake } = this.#host;
    this.#ticking = setInterval(() => awake.tick(), awake.periodMs).unref();
    options.images.on('changed', () => this.reconcileAll());
  }

  computer(id: string): Computer {
    let computer = this.#computers.get(id);
    if (!computer) {
      computer = new Computer(id, this.#host, {
        record: new ComputerRecord(this.#db, id),
        savedResults: new SavedResults(this.#db, id, this.#sealing),
        farewell: farewellOf(id),
        temporary: id.startsWith(TEMPORARY_PREFIX),
      });
      this.#computers.set(id, computer);
      if (this.#closed) void computer.close();
    }
    return computer;
  }

  /** A computer that is on no record, so that after a crash its container is swept. `discard` it afterwards. */
  temporary(plan: (id: string) => Plan | undefined): Computer {
    const id = TEMPORARY_PREFIX + newId();
    const computer = this.computer(id);
    this.#temporary.set(id, { plan, computer });
    return computer;
  }

  /** Ends for good a temporary computer, or a sandbox that is off the record. Gives what is still pending. */
  async discard(id: string): Promise<string | undefined> {
    this.#temporary.delete(id);
    const pending = await this.computer(id).revoke();
    if (pending) return pending;
    this.#computers.delete(id);
    this.#onDiscard(id);
    return undefined;
  }

  /** What holds for the next command: its plan, unless a tighter container is still waiting to be replaced. */
  confinementOf(id: string): Confinement {
    const { upkeep, confinement } = this.computer(id);
    return (upkeep.waiting && confinement) ?? this.#host.plan(id) ?? CLOSED;
  }

  /** Asks the engine, so that it is true whatever happened behind Berth's back. */
  async status(id: string): Promise<RuntimeStatus> {
    const observed = await this.#host.observe(id);
    const condition = conditionOf(this.computer(id), observed);
    const { sealed, reach } = observed ? confinementOf(observed) : (this.#host.plan(id) ?? CLOSED);
    const gap = reach.mode === 'internet' ? await this.#gap() : undefined;
    return {
      ...condition,
      container: containerName(this.#host.site, id),
      container_id: observed?.id ?? null,
      image: observed?.image ?? this.#host.images.tag,
      profile: sealed ? 'sealed' : 'open',
      network: { mode: reach.mode, enforced: !gap, problem: gap ?? null },
    };
  }

  /** Asks the engine once, and gives a way to read any computer's health from its answer. It wakes nobody. */
  async survey(): Promise<(id: string) => Promise<Health>> {
    const outlines = await this.#host.outline();
    return (id) => healthOf(this.computer(id), outlines.get(id));
  }

  /** What is known with no question to the engine. A computer that is not in it is asleep. */
  known(): { computers: ReadonlyMap<string, Computer>; gap: Gap | undefined } {
    const computers = new Map(this.#computers.values().map((each) => [each.id, each]));
    return { computers, gap: this.#host.networks.gap };
  }

  async ensure(id: string, { recreate = false, reason = 'a recreate was asked for' } = {}): Promise<Ensured> {
    const { upkeep } = this.computer(id);
    this.#host.awake.touch(id);
    const { action, containerId, reasons } = await upkeep.ensure(recreate ? reason : undefined);
    return { container: containerName(this.#host.site, id), container_id: containerId, action, reasons };
  }

  /** Turning it on wakes the computer, and turning it off starts its idle time. */
  async keepAwake(id: string, always: boolean): Promise<void> {
    const computer = this.computer(id);
    computer.record.setAlwaysAwake(always);
    this.#host.awake.touch(id);
    if (always) await computer.upkeep.heal();
  }

  /** The computers whose containers may be running. It is polled, so it touches none that sleeps. */
  connected(): Computer[] {
    return [...this.#host.awake.ids(), ...this.#temporary.keys()]
      .flatMap((id) => this.#computers.get(id) ?? [])
      .filter(({ link }) => link.connected);
  }

  /**
   * Adopts the containers that a crash left running, and finishes the revocations that it cut short. A stopped one
   * holds nothing until a reconcile starts it. This needs no image, so it runs before any build.
   */
  async enforceAll(): Promise<void> {
    const enforcing = (await this.#host.observeAll('awake')).map(async (container) => {
      const id = container.labels[COMPUTER_LABEL];
      if (id === undefined || container.name !== containerName(this.#host.site, id)) return;
      const computer = this.computer(id);
      this.#host.awake.add(computer.power);
      await enforce(computer, container).catch(() => computer.revoke());
    });
    await Promise.all(enforcing);
  }

  /** It wakes nobody who is asleep. */
  reconcileAll(): void {
    for (const id of new Set([...this.#host.awake.ids(), ...recordedAwake(this.#db)])) {
      void this.#background.add(async () => {
        const computer = this.computer(id);
        if (this.#host.plan(id)?.onDemand || (computer.asleep && !computer.record.alwaysAwake)) return;
        await computer.upkeep.heal();
      });
    }
  }

  prune(): Promise<void> {
    return prune(this.#host, (id) => this.computer(id));
  }

  /** For a timer: loads the firewall again, and removes the networks that nothing uses. */
  async tendNetworks(): Promise<void> {
    await this.#host.networks.refresh();
    await this.#host.networks.removeUnused();
  }

  /** Stops every container, all at once. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#ticking);
    this.#background.clear();
    const computers = this.#computers.values();
    // A reconcile under way may start a container, which must be there before they are listed.
    await Promise.race([
      Promise.all(computers.map((each) => each.close())),
      sleep(SETTLE_MS, 0, { ref: false }),
    ]);
    try {
      const awake = await this.#host.observeAll('awake');
      await this.#host.engine.stop(
        awake.map(({ id }) => id),
        STOP_GRACE_SECONDS,
      );
    } catch (error) {
      this.#host.log.warn({ cause: explain(error) }, 'containers could not be stopped');
    }
    for (const { link } of computers) link.close('Berth is shutting down.');
  }

  #gap(): Promise<string | undefined> {
    return this.#host.networks.guard().then(
      (gap) => gap?.summary,
      () =>
        'The firewall could not be loaded, so this computer will not start. Ask an admin to run berth doctor.',
    );
  }
}

function farewellOf(id: string): string {
  if (id.startsWith(SANDBOX_PREFIX)) return 'This sandbox was removed. The next call gets a new one.';
  if (id.startsWith(TEMPORARY_PREFIX))
    return 'This short-lived container was ended, because your access changed.';
  return 'This account is deactivated or deleted. Ask an admin.';
}
