import { SCRATCH_NOTICE } from '../notices.ts';
import { endContainer } from '../reconcile.ts';
import { containerName, STOP_GRACE_SECONDS } from '../spec.ts';
import type { Subject } from '../subject.ts';
import type { Upkeep } from '../upkeep.ts';
import type { Sleeper } from './awake.ts';
import { isQuiet, type Leavings, readLeavings } from './leavings.ts';

interface Powered extends Subject {
  readonly upkeep: Upkeep;
  readonly asleep: boolean;
  takeNotices(): string[];
}

/** Stops one computer's container. Starting it is the reconcile's job. */
export class Power implements Sleeper {
  readonly id: string;
  readonly #computer: Powered;

  constructor(computer: Powered) {
    this.id = computer.id;
    this.#computer = computer;
  }

  get up(): boolean {
    return this.#computer.link.admitted !== undefined;
  }

  get staysAwake(): boolean {
    return this.#computer.record.alwaysAwake;
  }

  async isQuiet(): Promise<boolean> {
    const { link, upkeep } = this.#computer;
    return link.admitted ? isQuiet(link.admitted) : !upkeep.underWay;
  }

  /**
   * Calls are admitted while the guest is asked, and any of them calls the sleep off. One that comes later finds no
   * channel, and its reconcile waits for the stop. So none is ever sent to a container on its way down.
   */
  async sleep(undisturbed: () => boolean): Promise<boolean> {
    const { host, link, upkeep } = this.#computer;
    const unsettled = (): boolean => upkeep.closed || upkeep.underWay !== undefined || link.broken;
    if (unsettled()) return false;
    // One that a crash or a revocation left running has not been asked what runs in it.
    if (!this.up && (await host.observe(this.id))?.state === 'running') await upkeep.ensure();
    return upkeep.turns.add(async () => {
      const channel = link.admitted;
      const leavings = channel ? await readLeavings(this.#computer, channel) : await this.#leavingsIfDown();
      if (!leavings || link.admitted !== channel || channel?.calls || unsettled() || !undisturbed())
        return false;
      await this.#stop(leavings);
      return true;
    });
  }

  /** Stops it at once, whatever runs. It then counts as asleep, so only a call that needs it starts it again. */
  async halt(why: string): Promise<void> {
    const { host, link, record, upkeep } = this.#computer;
    record.leaveNotice(why);
    link.close(why);
    if (!upkeep.underWay) this.#noteAsleep();
    const stopping = host.engine.stop([containerName(host.site, this.id)], 0);
    // A call that comes now must not be sent to the container on its way down.
    void upkeep.turns.add(() => stopping.catch(() => undefined));
    try {
      await stopping;
    } catch (error) {
      // Or it would run on with nobody watching.
      void upkeep.heal();
      throw error;
    }
    host.onSleep(this.id);
  }

  /** Removes a sleeping computer's container, which its next wake would replace anyway, so that its image can go. */
  dropOutdated(): Promise<void> {
    const computer = this.#computer;
    return computer.upkeep.turns.add(async () => {
      const observed = computer.asleep ? await computer.host.observe(this.id) : undefined;
      const { tag } = computer.host.images;
      if (observed?.state !== 'stopped' || observed.image === tag) return;
      await endContainer(computer, observed, [`image changed from ${observed.image} to ${tag}`]);
    });
  }

  /** One that fails to start stays as it is, for an admin to see. */
  async #leavingsIfDown(): Promise<Leavings | undefined> {
    const { host, upkeep } = this.#computer;
    if (upkeep.failure) return undefined;
    const state = (await host.observe(this.id))?.state ?? 'stopped';
    return state === 'stopped' ? { finished: [], scratchUsed: false } : undefined;
  }

  /** Everything before the engine is asked happens in one turn of the event loop. */
  async #stop({ finished, scratchUsed }: Leavings): Promise<void> {
    const { host, link, record } = this.#computer;
    const { containerId } = link;
    link.savedResults.add(finished);
    link.close('The computer went to sleep.');
    this.#noteAsleep();
    // On record, since the computer's object may be gone by the next command.
    const untold = [...this.#computer.takeNotices(), ...(scratchUsed ? [SCRATCH_NOTICE] : [])];
    record.leaveNotice([...new Set(untold)].join(' ') || null);
    try {
      await host.engine.stop(containerId ? [containerId] : [], STOP_GRACE_SECONDS);
    } catch (error) {
      host.awake.add(this);
      throw error;
    }
    host.log.info({ computer: this.#computer.title }, 'computer asleep');
    host.onSleep(this.id);
  }

  #noteAsleep(): void {
    const { host, record, upkeep } = this.#computer;
    upkeep.rest();
    record.notePower('asleep');
    host.awake.remove(this.id);
  }
}
