import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Database } from '../store/database.ts';
import { Computer } from './computer.ts';
import { Host, type HostOptions } from './host.ts';
import { ComputerRecord } from './records.ts';
import { COMPUTER_LABEL, containerName } from './spec.ts';

export interface RuntimeStatus {
  state: 'running' | 'stopped' | 'absent';
  container: string;
  container_id: string | null;
  image: string;
  pending: { reason: string; deadline: string }[];
}

export interface Ensured {
  container: string;
  container_id: string;
  action: 'reused' | 'started' | 'updated' | 'created' | 'recreated';
  reasons: string[];
}

const STOP_GRACE_SECONDS = 2;
const SETTLE_MS = 5000;

/** All the computers of one installation. */
export class Runtime {
  readonly #host: Host;
  readonly #db: Database;
  readonly #everyone: () => string[];
  readonly #computers = new Map<string, Computer>();
  // Half of the places, so that somebody who logs in during boot does not queue behind everybody.
  readonly #background = new PQueue({ concurrency: LIMITS.concurrentReconciles / 2 });
  #closed = false;

  constructor(options: HostOptions & { db: Database; everyone(): string[] }) {
    this.#host = new Host(options);
    this.#db = options.db;
    this.#everyone = options.everyone;
    options.images.on('changed', () => this.reconcileAll());
  }

  computer(id: string): Computer {
    let computer = this.#computers.get(id);
    if (!computer) {
      computer = new Computer(id, this.#host, new ComputerRecord(this.#db, id));
      this.#computers.set(id, computer);
      if (this.#closed) void computer.close();
    }
    return computer;
  }

  /** Asks the engine, so that it is true whatever happened behind Berth's back. */
  async status(id: string): Promise<RuntimeStatus> {
    const observed = await this.#host.observe(id);
    const { reasons = [], deadline = 0 } = (observed && this.computer(id).waiting) ?? {};
    return {
      state: observed ? (observed.state === 'running' ? 'running' : 'stopped') : 'absent',
      container: containerName(this.#host.site, id),
      container_id: observed?.id ?? null,
      image: observed?.image ?? this.#host.images.tag,
      pending: reasons.map((reason) => ({ reason, deadline: new Date(deadline).toISOString() })),
    };
  }

  async ensure(id: string, { recreate = false } = {}): Promise<Ensured> {
    const computer = this.computer(id);
    const { action, containerId, reasons } = await (recreate ? computer.recreate() : computer.ensure());
    return { container: containerName(this.#host.site, id), container_id: containerId, action, reasons };
  }

  /** Removes a name from a host folder with root's rights, for a daemon that lacks them. */
  async eraseAsRoot(folder: string, name: string): Promise<void> {
    await this.#host.engine.runHelper({
      image: await this.#host.images.usable(),
      capabilities: ['DAC_OVERRIDE', 'FOWNER'],
      mounts: [{ source: folder, target: '/erase', writable: true }],
      command: ['rm', '-rf', '--one-file-system', `/erase/${name}`],
    });
  }

  /** Finishes the revocations that a crash cut short. This needs no image, so it runs before any build. */
  async enforceAll(): Promise<void> {
    const enforcing = (await this.#host.observeAll()).map(async (container) => {
      const id = container.labels[COMPUTER_LABEL];
      if (id === undefined || container.name !== containerName(this.#host.site, id)) return;
      const computer = this.computer(id);
      await computer.enforce(container).catch(() => computer.revoke());
    });
    await Promise.all(enforcing);
  }

  reconcileAll(): void {
    for (const id of this.#everyone()) void this.#background.add(() => this.computer(id).heal());
  }

  /** Stops every container, all at once. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#background.clear();
    const computers = [...this.#computers.values()];
    // A reconcile under way may start a container, which must be there before they are listed.
    await Promise.race([
      Promise.all(computers.map((each) => each.close())),
      sleep(SETTLE_MS, 0, { ref: false }),
    ]);
    try {
      const awake = (await this.#host.observeAll()).filter(({ state }) => state !== 'stopped');
      await this.#host.engine.stop(
        awake.map(({ id }) => id),
        STOP_GRACE_SECONDS,
      );
    } catch (error) {
      this.#host.log.warn({ cause: explain(error) }, 'containers could not be stopped');
    }
    for (const { link } of computers) link.close('Berth is shutting down.');
  }
}
