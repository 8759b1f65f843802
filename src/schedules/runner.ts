import { BerthError, explain, publicError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { MINUTE_MS } from '../core/time.ts';
import type { User } from '../policy/principal.ts';
import type { Job, Performer, Result } from './job.ts';
import { NO_RESULT, type RunLog } from './run-log.ts';
import type { ScheduleRun } from './schedule.ts';

export interface RunnerParts {
  runLog: RunLog;
  performer: Performer;
  log: Log;
  now(): number;
  userOf(id: string): User | undefined;
}

interface Live {
  runId: string;
  userId: string;
  stopping: AbortController;
  waits(): boolean;
  done?: Promise<void>;
}

/** The runs under way: at most one for each schedule. */
export class Runner {
  readonly #parts: RunnerParts;
  readonly #onEnd: () => void;
  readonly #live = new Map<string, Live>();
  #closed = false;

  constructor(parts: RunnerParts, onEnd: () => void) {
    this.#parts = parts;
    this.#onEnd = onEnd;
  }

  isRunning(userId: string, scheduleId: string): boolean {
    return this.#live.has(keyOf(userId, scheduleId));
  }

  /** With no user, on the box as a whole. */
  hasRoom(userId?: string): boolean {
    const working = [...this.#live.values()].filter((run) => !run.waits());
    const theirs = working.filter((run) => run.userId === userId);
    return working.length < LIMITS.scheduledRuns && theirs.length < LIMITS.scheduledRunsPerUser;
  }

  /** For a run that the log has already. */
  launch(user: User, scheduleId: string, runId: string, job: Job): void {
    const live: Live = { runId, userId: user.id, stopping: new AbortController(), waits: () => false };
    this.#live.set(keyOf(user.id, scheduleId), live);
    live.done = this.#see(user, scheduleId, live, job);
  }

  /** The newest first. */
  runsOf(userId: string, scheduleId: string, limit?: number): ScheduleRun[] {
    const live = this.#live.get(keyOf(userId, scheduleId));
    return this.#parts.runLog
      .list(userId, scheduleId, limit)
      .map((run) => (run.id === live?.runId ? { ...run, state: live.waits() ? 'waiting' : 'running' } : run));
  }

  prune(userId: string, scheduleId: string, keep: number = LIMITS.scheduleRunsKept): void {
    const { runLog, performer } = this.#parts;
    performer.discard(userId, runLog.prune(userId, scheduleId, keep));
  }

  async stop(userId: string, scheduleId: string, why: string): Promise<void> {
    const live = this.#live.get(keyOf(userId, scheduleId));
    live?.stopping.abort(new BerthError('cancelled', why));
    await live?.done;
  }

  stopAllOf(userId: string, why: string): void {
    for (const live of this.#live.values())
      if (live.userId === userId) live.stopping.abort(new BerthError('cancelled', why));
  }

  /** What runs stays on record as interrupted, as after a crash. */
  close(): void {
    this.#closed = true;
    for (const { stopping } of this.#live.values())
      stopping.abort(new BerthError('interrupted', 'Berth is stopping.'));
  }

  async #see(user: User, scheduleId: string, live: Live, job: Job): Promise<void> {
    const { runLog, log, now, userOf } = this.#parts;
    const result = await this.#perform(user, live, job);
    this.#live.delete(keyOf(user.id, scheduleId));
    try {
      // A deleted account's database has moved, and opening it would make another.
      if (this.#closed || !userOf(user.id)) return;
      const failed = result.problem !== null || Boolean(result.exit_code);
      runLog.end(user.id, live.runId, failed ? 'failed' : 'succeeded', result, now());
      this.prune(user.id, scheduleId);
    } catch (error) {
      log.warn({ user: user.username, cause: explain(error) }, "a schedule's result could not be stored");
    } finally {
      this.#onEnd();
    }
  }

  async #perform(user: User, live: Live, job: Job): Promise<Result> {
    const { performer, runLog, log } = this.#parts;
    const { signal } = live.stopping;
    const late = new BerthError('cancelled', `It was stopped after ${LIMITS.scheduledRunMinutes} minutes.`);
    const limit = setTimeout(() => live.stopping.abort(late), LIMITS.scheduledRunMinutes * MINUTE_MS).unref();
    try {
      return await performer.perform(user, job, {
        signal,
        waitsWhen(test) {
          live.waits = test;
        },
        opened: (conversation) => runLog.attach(user.id, live.runId, conversation),
      });
    } catch (failure) {
      const { code, message } = publicError(signal.aborted ? signal.reason : failure);
      if (code === 'internal') log.error({ err: failure }, 'a scheduled run failed');
      return { ...NO_RESULT, problem: message };
    } finally {
      clearTimeout(limit);
    }
  }
}

/** With the user, since one person's backup may be restored under a second name. */
function keyOf(userId: string, scheduleId: string): string {
  return `${userId} ${scheduleId}`;
}
