import { explain, isDiskFull } from '../core/errors.ts';
import type { ByteStream } from '../engine/engine.ts';
import type { CallOptions } from './channel/call.ts';
import type { ChannelEvents, Request } from './channel/channel.ts';
import type { Confinement } from './confinement.ts';
import type { Host } from './host.ts';
import { Link } from './link.ts';
import { pendingNotice, restoreNotice, runawayNotice } from './notices.ts';
import { enforce } from './reconcile.ts';
import type { ComputerRecord } from './records.ts';
import type { Report } from './reports.ts';
import type { SavedResults } from './saved-results.ts';
import { Power } from './sleep/power.ts';
import { userOf } from './spec.ts';
import type { Subject } from './subject.ts';
import { Upkeep } from './upkeep.ts';

const TOLD_RUNAWAYS = 5;

interface Belongings {
  record: ComputerRecord;
  savedResults: SavedResults;
  farewell: string;
  /** It is made for one job, so it neither sleeps nor counts as awake. */
  temporary: boolean;
}

interface Calling extends CallOptions {
  /** May refuse at the last moment. */
  check?(): void;
  /** It does not start the idle time again. */
  passive?: boolean;
}

/** One person's container over time: the way in for calls, and for changes of access. */
export class Computer implements Subject {
  readonly id: string;
  readonly host: Host;
  readonly record: ComputerRecord;
  readonly link: Link;
  readonly upkeep: Upkeep;
  readonly power: Power;
  readonly farewell: string;
  confinement: Confinement | undefined;

  readonly #temporary: boolean;
  #restoreNotice: string | undefined;
  #runaways: Report['runaways'] = [];

  constructor(id: string, host: Host, { record, savedResults, farewell, temporary }: Belongings) {
    this.id = id;
    this.host = host;
    this.record = record;
    this.farewell = farewell;
    this.#temporary = temporary;
    this.upkeep = new Upkeep(this);
    this.power = new Power(this);
    // Without capabilities root could not become the user, and there is no sudo whose children it must end.
    const user = (): string => (this.confinement?.sealed ? userOf(host.site) : '0');
    const events: ChannelEvents = {
      onStall: () => void this.upkeep.heal(),
      onBreak: (cause) => {
        if (!this.upkeep.closed) host.log.warn({ computer: this.title, cause }, 'channel broke');
        host.networks.doubtFirewall();
        this.upkeep.retryLater();
      },
    };
    const dial = (containerId: string): ByteStream =>
      host.engine.connect(containerId, user(), host.guestCommand);
    this.link = new Link(dial, events, savedResults);
  }

  get title(): string {
    return this.host.plan(this.id)?.title ?? this.id;
  }

  /** Nothing of it runs, and nothing but a call or a login will change that. */
  get asleep(): boolean {
    return !this.host.awake.has(this.id) && this.record.power !== 'awake';
  }

  /** Sends one request to the guest, first waking or healing the computer if it must. It is never sent twice. */
  async call(request: Request, options: Calling = {}): Promise<unknown> {
    if (this.upkeep.waiting) await this.upkeep.applyWaiting();
    for (;;) {
      // No await may come between this check and the call, or a revocation or a sleep could slip in.
      const channel = this.link.admitted;
      if (channel) {
        options.check?.();
        if (options.passive || options.standing) return channel.call(request, options);
        const touch = (): void => this.host.awake.touch(this.id);
        touch();
        return channel.call(request, options).finally(touch);
      }
      await (this.upkeep.underWay ?? this.upkeep.ensure());
    }
  }

  /** Call this once a gain of access is committed. It wakes nobody. Gives what is still pending, if anything. */
  async grant(): Promise<string | undefined> {
    this.upkeep.notePlanChange();
    if (!this.link.admitted) return undefined;
    try {
      const { waiting } = await this.upkeep.ensure();
      return waiting?.withholds ? 'the shell gets it once their running processes have ended' : undefined;
    } catch (error) {
      this.link.suspend();
      this.upkeep.retryLater();
      return `the shell gets it once ${isDiskFull(error) ? 'the disk has room' : 'the container engine answers'}`;
    }
  }

  /**
   * Call this once a loss of access is committed. It skips every queue, and ends the container if that holds
   * the access. Gives what is still pending if the engine cannot do it; no command runs meanwhile.
   */
  async revoke(): Promise<string | undefined> {
    this.upkeep.notePlanChange();
    this.link.suspend();
    try {
      await enforce(this, await this.host.observe(this.id));
      const plan = this.host.plan(this.id);
      // A reconcile under way may be creating a container that must not outlive its account.
      if (!plan) await this.upkeep.settle();
      else if (!plan.onDemand && !this.asleep) void this.upkeep.heal();
      return undefined;
    } catch (error) {
      this.host.log.warn({ computer: this.title, cause: explain(error) }, 'revocation is pending');
      this.link.close('Access was taken away.');
      this.upkeep.retryLater();
      return 'the container engine is not answering; the container ends as soon as it does';
    }
  }

  /** True if nothing runs in it and no call is on its way, so that it can be ended without harm. */
  async isIdle(): Promise<boolean> {
    const { host, link, upkeep } = this;
    if (upkeep.underWay) return false;
    if (!link.admitted && (await host.observe(this.id))?.state !== 'running') return !upkeep.underWay;
    if (!link.admitted) await upkeep.ensure();
    return link.isIdle();
  }

  countAwake(): void {
    if (!this.#temporary) this.host.awake.add(this.power);
  }

  /** Keeps what the guest sent along with a result, for `takeNotices`. */
  noteReport({ restore, runaways }: Report): void {
    if (restore) this.#restoreNotice = restoreNotice(restore);
    this.#runaways = [...this.#runaways, ...runaways].slice(-TOLD_RUNAWAYS);
  }

  /** What the user should be told along with a command's result. */
  takeNotices(): string[] {
    const { waiting } = this.upkeep;
    const pending = waiting && pendingNotice(waiting, this.host.plan(this.id)?.timeZone);
    const told = [this.record.takeNotice(), this.#restoreNotice, pending];
    this.#restoreNotice = undefined;
    return [...this.#runaways.splice(0).map(runawayNotice), ...told.flatMap((notice) => notice ?? [])];
  }

  /** Stops reconciling. Calls under way go on until the container stops. */
  close(): Promise<void> {
    this.link.suspend();
    return this.upkeep.close();
  }
}
