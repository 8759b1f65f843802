import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { BerthError, explain, hasCode, isDiskFull, publicError } from '../core/errors.ts';
import { measure, secondsSince } from '../core/measurements.ts';
import { timestamp } from '../core/time.ts';
import { type Outcome, reconcile } from './reconcile.ts';
import type { Subject } from './subject.ts';

// Not at once, so that whoever stopped the container can finish what they were doing with it.
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 30_000;
const IDLE_POLL_MS = 2000;
const ATTEMPTS = 3;

interface Kept extends Subject {
  readonly asleep: boolean;
  countAwake(): void;
  revoke(): Promise<unknown>;
}

/** When one computer is reconciled. Every event leads to the same reconcile, and those run one at a time. */
export class Upkeep {
  /** Whatever else starts or stops the container takes its turn here too. */
  readonly turns = new PQueue({ concurrency: 1 });
  waiting: Outcome['waiting'];
  /** Why the last reconcile failed. It may name a host path, so it is for an admin alone. */
  failure: { at: string; message: string } | undefined;

  readonly #computer: Kept;
  #queued: Promise<Outcome> | undefined;
  #latest: Promise<Outcome> | undefined;
  #demands: string[] = [];
  #planChanges = 0;
  #timer: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;
  #waitsForImage = false;
  #closed = false;

  constructor(computer: Kept) {
    this.#computer = computer;
  }

  /** The last reconcile that was asked for, until it ends. */
  get underWay(): Promise<Outcome> | undefined {
    return this.#latest;
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Callers who arrive before a queued reconcile has begun share it. `demand` is a reason to recreate. */
  ensure(demand?: string): Promise<Outcome> {
    if (demand) this.#demands = [demand];
    if (this.#queued) return this.#queued;
    this.#computer.countAwake();
    const queued = this.turns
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

  /** A reconcile that nobody waits for. It keeps trying until it succeeds. */
  async heal(): Promise<void> {
    try {
      await this.ensure();
    } catch (error) {
      if (this.#closed || hasCode(error, 'forbidden')) return;
      const { host, title } = this.#computer;
      const level = this.#retryMs <= 2 * FIRST_RETRY_MS ? 'warn' : 'debug';
      host.log[level]({ computer: title, cause: explain(error) }, 'reconcile failed; will retry');
      this.retryLater();
    }
  }

  /** A reconcile under way is building to a plan that no longer holds, so it goes round again. */
  notePlanChange(): void {
    this.#planChanges++;
  }

  /** Waits for a reconcile that may be making a container. One that still waits for the image will read its plan anew. */
  async settle(): Promise<void> {
    if (!this.#waitsForImage) await this.turns.onIdle();
  }

  retryLater(): void {
    const computer = this.#computer;
    // For a sleeping one, only a revocation can be unfinished, and that must not wake it.
    this.#after(this.#retryMs, () => (computer.asleep ? computer.revoke() : this.heal()));
    this.#retryMs = Math.min(LONGEST_RETRY_MS, this.#retryMs * 2);
  }

  /** Makes the recreate that waits, if the computer is idle or the wait is over. */
  async applyWaiting(): Promise<void> {
    const overdue = this.waiting && Date.now() >= this.waiting.deadline;
    const due = overdue || (await this.#computer.link.isIdle().catch(() => false));
    if (due && !this.#computer.asleep) await this.heal();
  }

  /** For a computer that goes to sleep, whose next start does whatever was put off. */
  rest(): void {
    clearTimeout(this.#timer);
    this.waiting = undefined;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.turns.onIdle();
  }

  async #reconcileUntilAdmitted(): Promise<Outcome> {
    const computer = this.#computer;
    let demands = this.#demands.splice(0);
    for (let failures = 0; ; ) {
      const planChanges = this.#planChanges;
      try {
        const outcome = await this.#reconcile(demands);
        demands = [];
        if (planChanges === this.#planChanges) return this.#admit(outcome);
      } catch (error) {
        if (hasCode(error, 'engine_unavailable', 'image_unavailable', 'conflict', 'forbidden')) throw error;
        // The container is not to blame, and a recreate would end its processes for nothing.
        if (isDiskFull(error)) throw publicError(error);
        if (planChanges !== this.#planChanges) continue;
        if (++failures === ATTEMPTS) {
          const message = "The computer could not be started. The daemon's log has the cause.";
          throw new BerthError('internal', message, { cause: error });
        }
        computer.host.log.warn({ computer: computer.title, cause: explain(error) }, 'reconcile failed');
        computer.host.doubt();
        // One failure is often a race with a container on its way down. Two mean that it is broken.
        if (failures === ATTEMPTS - 1) demands = ['its container would not start or answer'];
        await sleep(250);
      }
    }
  }

  async #reconcile(demands: string[]): Promise<Outcome | undefined> {
    const { id, host } = this.#computer;
    this.#refuseIfClosed();
    // Removing a container needs no image, and must not wait for one.
    const image = host.plan(id) ? await this.#image() : host.images.tag;
    return host.reconciles.add(() => {
      this.#refuseIfClosed();
      return measured(reconcile(this.#computer, image, demands));
    });
  }

  async #image(): Promise<string> {
    this.#waitsForImage = true;
    try {
      return await this.#computer.host.images.usable();
    } finally {
      this.#waitsForImage = false;
    }
  }

  #admit(outcome: Outcome | undefined): Outcome {
    const { id, host, link, record, farewell } = this.#computer;
    this.#refuseIfClosed();
    clearTimeout(this.#timer);
    this.#retryMs = FIRST_RETRY_MS;
    this.failure = undefined;
    this.waiting = outcome?.waiting;
    if (!outcome) throw new BerthError('forbidden', farewell);
    if (this.waiting) this.#watchForIdle();
    link.admit();
    record.notePower('awake');
    // Again, since a reconcile ahead of this one may have found the account closed.
    this.#computer.countAwake();
    void host.awake.makeRoomFor(id);
    return outcome;
  }

  #refuseIfClosed(): void {
    if (this.#closed)
      throw new BerthError('engine_unavailable', 'Berth is shutting down. Try again shortly.');
  }

  #watchForIdle(): void {
    this.#after(IDLE_POLL_MS, () => {
      this.#watchForIdle();
      return this.applyWaiting();
    });
  }

  #after(delayMs: number, work: () => Promise<unknown>): void {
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
