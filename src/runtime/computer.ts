import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { BerthError, explain, hasCode, isDiskFull, publicError } from '../core/errors.ts';
import { measure, secondsSince } from '../core/measurements.ts';
import { timestamp } from '../core/time.ts';
import type { ByteStream, Container } from '../engine/engine.ts';
import type { CallOptions } from './channel/call.ts';
import type { ChannelEvents, Request } from './channel/channel.ts';
import type { Confinement } from './confinement.ts';
import { drift, reasonsFor } from './drift.ts';
import type { Host } from './host.ts';
import { Link } from './link.ts';
import { mountsOf } from './mounts.ts';
import { pendingNotice, runawayNotice, SCRATCH_NOTICE } from './notices.ts';
import { endContainer, type Outcome, reconcile, retire } from './reconcile.ts';
import type { ComputerRecord } from './records.ts';
import type { Report } from './reports.ts';
import type { SavedResults } from './saved-results.ts';
import type { Sleeper } from './sleep/awake.ts';
import { isQuiet, type Leavings, prepareSleep } from './sleep/fall-asleep.ts';
import { containerName, desiredSpec, STOP_GRACE_SECONDS, userOf } from './spec.ts';
import type { Subject } from './subject.ts';

// Not at once, so that whoever stopped the container can finish what they were doing with it.
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 30_000;
const IDLE_POLL_MS = 2000;
const ATTEMPTS = 3;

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

/** One person's container over time. Every event leads to the same reconcile, and those run one at a time. */
export class Computer implements Subject, Sleeper {
  readonly id: string;
  readonly host: Host;
  readonly record: ComputerRecord;
  readonly link: Link;
  readonly farewell: string;
  confinement: Confinement | undefined;
  waiting: Outcome['waiting'];
  restoreNotice: string | undefined;
  runaways: Report['runaways'] = [];
  /** Why the last reconcile failed. It may name a host path, so it is for an admin alone. */
  failure: { at: string; message: string } | undefined;

  readonly #temporary: boolean;
  readonly #turns = new PQueue({ concurrency: 1 });
  #queued: Promise<Outcome> | undefined;
  #latest: Promise<Outcome> | undefined;
  #demands: string[] = [];
  #planChanges = 0;
  #timer: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;
  #waitsForImage = false;
  #closed = false;

  constructor(id: string, host: Host, { record, savedResults, farewell, temporary }: Belongings) {
    this.id = id;
    this.host = host;
    this.record = record;
    this.farewell = farewell;
    this.#temporary = temporary;
    // Without capabilities root could not become the user, and there is no sudo whose children it must end.
    const user = (): string => (this.confinement?.sealed ? userOf(host.site) : '0');
    const events: ChannelEvents = {
      onStall: () => void this.heal(),
      onBreak: (cause) => {
        if (!this.#closed) host.log.warn({ computer: this.#title, cause }, 'channel broke');
        host.networks.doubtFirewall();
        this.#retryLater();
      },
    };
    const dial = (containerId: string): ByteStream =>
      host.engine.connect(containerId, user(), host.guestCommand);
    this.link = new Link(dial, events, savedResults);
  }

  /** Nothing of it runs, and nothing but a call or a login will change that. */
  get asleep(): boolean {
    return !this.host.awake.has(this.id) && this.record.power !== 'awake';
  }

  get up(): boolean {
    return this.link.admitted !== undefined;
  }

  get staysAwake(): boolean {
    return this.record.alwaysAwake;
  }

  /** Sends one request to the guest, first waking or healing the computer if it must. It is never sent twice. */
  async call(request: Request, options: Calling = {}): Promise<unknown> {
    if (this.waiting) await this.#applyWaiting();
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
      await (this.#latest ?? this.ensure());
    }
  }

  /** Callers who arrive before a queued reconcile has begun share it. */
  ensure(): Promise<Outcome> {
    if (this.#queued) return this.#queued;
    if (!this.#temporary) this.host.awake.add(this);
    const queued = this.#turns
      .add(async () => {
        await Promise.resolve();
        this.#queued = undefined;
        return this.#reconcileUntilAdmitted();
      })
      .catch((error: unknown) => {
        if (!hasCode(error, 'forbidden')) this.failure = { at: timestamp(), message: explain(error) };
        throw error;
      })
      .finally(() => {
        if (this.#latest === queued) this.#latest = undefined;
      });
    this.#queued = this.#latest = queued;
    return queued;
  }

  recreate(reason = 'a recreate was asked for'): Promise<Outcome> {
    this.#demands = [reason];
    return this.ensure();
  }

  /** A reconcile that nobody waits for. It keeps trying until it succeeds. */
  async heal(): Promise<void> {
    try {
      await this.ensure();
    } catch (error) {
      if (this.#closed || hasCode(error, 'forbidden')) return;
      const level = this.#retryMs <= 2 * FIRST_RETRY_MS ? 'warn' : 'debug';
      this.host.log[level]({ computer: this.#title, cause: explain(error) }, 'reconcile failed; will retry');
      this.#retryLater();
    }
  }

  /** Call this once a gain of access is committed. It wakes nobody. Gives what is still pending, if anything. */
  async grant(): Promise<string | undefined> {
    this.#planChanges++;
    if (!this.link.admitted) return undefined;
    try {
      const { waiting } = await this.ensure();
      return waiting?.withholds ? 'the shell gets it once their running processes have ended' : undefined;
    } catch (error) {
      this.link.suspend();
      this.#retryLater();
      return `the shell gets it once ${isDiskFull(error) ? 'the disk has room' : 'the container engine answers'}`;
    }
  }

  /**
   * Call this once a loss of access is committed. It skips every queue, and ends the container if that holds
   * the access. Gives what is still pending if the engine cannot do it; no command runs meanwhile.
   */
  async revoke(): Promise<string | undefined> {
    this.#planChanges++;
    this.link.suspend();
    try {
      await this.enforce(await this.host.observe(this.id));
      // A reconcile under way may be creating a container that must not outlive its account.
      // One that still waits for the image will find the account closed.
      const plan = this.host.plan(this.id);
      if (plan && !plan.onDemand && !this.asleep) void this.heal();
      if (!plan && !this.#waitsForImage) await this.#turns.onIdle();
      return undefined;
    } catch (error) {
      this.host.log.warn({ computer: this.#title, cause: explain(error) }, 'revocation is pending');
      this.link.close('Access was taken away.');
      this.#retryLater();
      return 'the container engine is not answering; the container ends as soon as it does';
    }
  }

  /** Ends a container that holds more than its plan allows. */
  async enforce(observed: Container | undefined): Promise<void> {
    const plan = this.host.plan(this.id);
    if (!plan) return retire(this, observed);
    if (!observed) return;
    const desired = desiredSpec(this.host.site, this.id, plan, observed.image);
    const reasons = reasonsFor(drift(desired, observed, mountsOf(this, observed)), 'revoke');
    if (reasons.length === 0) return;
    await endContainer(this, observed, reasons);
    this.host.log.info({ computer: plan.title, reasons }, 'container ended, to be recreated');
  }

  /** True if nothing runs in it and no call is on its way, so that it can be ended without harm. */
  async isIdle(): Promise<boolean> {
    if (this.#latest) return false;
    if (!this.link.admitted && (await this.host.observe(this.id))?.state !== 'running') return !this.#latest;
    if (!this.link.admitted) await this.ensure();
    return this.link.isIdle();
  }

  async isQuiet(): Promise<boolean> {
    const channel = this.link.admitted;
    return channel ? isQuiet(channel) : !this.#latest;
  }

  /**
   * Calls are admitted while the guest is asked, and any of them calls the sleep off. One that comes later finds no
   * channel, and its reconcile waits for the stop. So none is ever sent to a container on its way down.
   */
  async sleep(undisturbed: () => boolean): Promise<boolean> {
    if (this.#closed || this.#latest || this.link.broken) return false;
    // One that a crash or a revocation left running has not been asked what runs in it.
    if (!this.up && (await this.host.observe(this.id))?.state === 'running') await this.ensure();
    return this.#turns.add(async () => {
      const channel = this.link.admitted;
      const leavings = channel ? await prepareSleep(this, channel) : await this.#leavingsIfDown();
      const unchanged = this.link.admitted === channel && !channel?.calls && !this.link.broken;
      if (!leavings || !unchanged || !undisturbed() || this.#latest || this.#closed) return false;
      await this.#stop(leavings);
      return true;
    });
  }

  /** Stops it at once, whatever runs. It then counts as asleep, so only a call that needs it starts it again. */
  async halt(why: string): Promise<void> {
    const { engine, site } = this.host;
    this.record.leaveNotice(why);
    this.link.close(why);
    if (!this.#latest) this.#noteAsleep();
    const stopping = engine.stop([containerName(site, this.id)], 0);
    // A call that comes now must not be sent to the container on its way down.
    void this.#turns.add(() => stopping.catch(() => undefined));
    try {
      await stopping;
    } catch (error) {
      // Or it would run on with nobody watching.
      void this.heal();
      throw error;
    }
    this.host.onSleep(this.id);
  }

  /** Removes a sleeping computer's container, which its next wake would replace anyway, so that its image can go. */
  dropOutdated(): Promise<void> {
    return this.#turns.add(async () => {
      const observed = this.asleep ? await this.host.observe(this.id) : undefined;
      const { tag } = this.host.images;
      if (observed?.state !== 'stopped' || observed.image === tag) return;
      await endContainer(this, observed, [`image changed from ${observed.image} to ${tag}`]);
    });
  }

  /** What the user should be told along with a command's result. */
  takeNotices(): string[] {
    const restore = this.restoreNotice;
    this.restoreNotice = undefined;
    const pending = this.waiting && pendingNotice(this.waiting, this.host.plan(this.id)?.timeZone);
    const told = [this.record.takeNotice(), restore, pending];
    return [...this.runaways.splice(0).map(runawayNotice), ...told.flatMap((notice) => notice ?? [])];
  }

  /** Stops reconciling. Calls under way go on until the container stops. */
  async close(): Promise<void> {
    this.#closed = true;
    this.link.suspend();
    clearTimeout(this.#timer);
    await this.#turns.onIdle();
  }

  get #title(): string {
    return this.host.plan(this.id)?.title ?? this.id;
  }

  /** One that fails to start stays as it is, for an admin to see. */
  async #leavingsIfDown(): Promise<Leavings | undefined> {
    if (this.failure) return undefined;
    const state = (await this.host.observe(this.id))?.state ?? 'stopped';
    return state === 'stopped' ? { finished: [], scratchUsed: false } : undefined;
  }

  /** Everything before the engine is asked happens in one turn of the event loop. */
  async #stop({ finished, scratchUsed }: Leavings): Promise<void> {
    const { containerId } = this.link;
    this.link.savedResults.add(finished);
    this.link.close('The computer went to sleep.');
    this.#noteAsleep();
    // On record, since this object may be gone by the next command.
    const untold = [...this.takeNotices(), ...(scratchUsed ? [SCRATCH_NOTICE] : [])];
    this.record.leaveNotice([...new Set(untold)].join(' ') || null);
    try {
      await this.host.engine.stop(containerId ? [containerId] : [], STOP_GRACE_SECONDS);
    } catch (error) {
      this.host.awake.add(this);
      throw error;
    }
    this.host.log.info({ computer: this.#title }, 'computer asleep');
    this.host.onSleep(this.id);
  }

  #noteAsleep(): void {
    clearTimeout(this.#timer);
    this.waiting = undefined;
    this.record.notePower('asleep');
    this.host.awake.remove(this.id);
  }

  async #reconcileUntilAdmitted(): Promise<Outcome> {
    let demands = this.#demands.splice(0);
    for (let failures = 0; ; ) {
      const planChanges = this.#planChanges;
      try {
        const outcome = await this.#reconcile(demands);
        demands = [];
        // If access changed meanwhile, the container was built to a plan that no longer holds.
        if (planChanges === this.#planChanges) return this.#admit(outcome);
      } catch (error) {
        if (hasCode(error, 'engine_unavailable', 'image_unavailable', 'conflict', 'forbidden')) throw error;
        // The container is not to blame, and a recreate would end its processes for nothing.
        if (isDiskFull(error)) throw publicError(error);
        if (planChanges !== this.#planChanges) continue;
        if (++failures === ATTEMPTS) {
          throw new BerthError(
            'internal',
            "The computer could not be started. The daemon's log has the cause.",
            {
              cause: error,
            },
          );
        }
        this.host.log.warn({ computer: this.#title, cause: explain(error) }, 'reconcile failed');
        this.host.doubt();
        // One failure is often a race with a container on its way down. Two mean that it is broken.
        if (failures === ATTEMPTS - 1) demands = ['its container would not start or answer'];
        await sleep(250);
      }
    }
  }

  async #reconcile(demands: string[]): Promise<Outcome | undefined> {
    this.#refuseIfClosed();
    // Removing a container needs no image, and must not wait for one.
    const image = this.host.plan(this.id) ? await this.#image() : this.host.images.tag;
    return this.host.reconciles.add(() => {
      this.#refuseIfClosed();
      return measured(reconcile(this, image, demands));
    });
  }

  async #image(): Promise<string> {
    this.#waitsForImage = true;
    try {
      return await this.host.images.usable();
    } finally {
      this.#waitsForImage = false;
    }
  }

  #admit(outcome: Outcome | undefined): Outcome {
    this.#refuseIfClosed();
    clearTimeout(this.#timer);
    this.#retryMs = FIRST_RETRY_MS;
    this.failure = undefined;
    this.waiting = outcome?.waiting;
    if (!outcome) throw new BerthError('forbidden', this.farewell);
    if (this.waiting) this.#watchForIdle();
    this.link.admit();
    this.record.notePower('awake');
    // Again, since a reconcile ahead of this one may have found the account closed.
    if (!this.#temporary) this.host.awake.add(this);
    void this.host.awake.makeRoomFor(this.id);
    return outcome;
  }

  #refuseIfClosed(): void {
    if (this.#closed)
      throw new BerthError('engine_unavailable', 'Berth is shutting down. Try again shortly.');
  }

  #retryLater(): void {
    // For a sleeping one, only a revocation can be unfinished, and that must not wake it.
    this.#after(this.#retryMs, async () => void (await (this.asleep ? this.revoke() : this.heal())));
    this.#retryMs = Math.min(LONGEST_RETRY_MS, this.#retryMs * 2);
  }

  #watchForIdle(): void {
    this.#after(IDLE_POLL_MS, async () => {
      this.#watchForIdle();
      await this.#applyWaiting();
    });
  }

  async #applyWaiting(): Promise<void> {
    const overdue = this.waiting && Date.now() >= this.waiting.deadline;
    const due = overdue || (await this.link.isIdle().catch(() => false));
    if (due && !this.asleep) await this.heal();
  }

  #after(delayMs: number, work: () => Promise<void>): void {
    clearTimeout(this.#timer);
    if (!this.#closed) this.#timer = setTimeout(work, delayMs).unref();
  }
}

async function measured(reconciling: Promise<Outcome | undefined>): Promise<Outcome | undefined> {
  const start = performance.now();
  let action = 'failed';
  try {
    const outcome = await reconciling;
    action = outcome?.action ?? 'removed';
    return outcome;
  } finally {
    measure({ of: 'reconcile', action, seconds: secondsSince(start) });
  }
}
