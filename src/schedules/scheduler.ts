import { explain } from '../core/errors.ts';
import type { User } from '../policy/principal.ts';
import { NO_RESULT } from './run-log.ts';
import { Runner, type RunnerParts } from './runner.ts';
import { type ScheduleStore, type StoredSchedule, UNREADABLE } from './store.ts';
import { advance, replan } from './timing.ts';

export interface SchedulerParts extends RunnerParts {
  store: ScheduleStore;
  zoneOf(userId: string): string;
}

// A timer follows neither a suspend nor a clock that is set, so the wall clock is read at least this often.
const LOOK_MS = 10_000;
// So that a morning's worth of databases does not hold up requests.
const USERS_PER_LOOK = 16;

/** Starts what is due. What finds no room stays due in the database, so there is no queue to bound or to lose. */
export class Scheduler {
  readonly runner: Runner;
  readonly #parts: SchedulerParts;
  /** Whose database failed, or who had no room, since the last pause. */
  readonly #passedOver = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #state: 'new' | 'started' | 'closed' = 'new';

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
    this.runner = new Runner(parts, () => this.lookSoon());
  }

  start(): void {
    if (this.#state === 'new') this.#state = 'started';
    this.lookSoon();
  }

  lookSoon(): void {
    this.#passedOver.clear();
    this.#wait(0);
  }

  /** Gives how long it can rest. It opens only the databases of those who have something due. */
  look(): number {
    const { store, log, now, userOf } = this.#parts;
    const began = now();
    const due = store.due(began).filter((id) => !this.#passedOver.has(id));
    for (const id of due.slice(0, USERS_PER_LOOK)) {
      this.#passedOver.add(id);
      const user = userOf(id);
      if (!user || !this.runner.hasRoom()) continue;
      try {
        this.#visit(user);
      } catch (error) {
        log.warn({ user: user.username, cause: explain(error) }, 'schedules could not be started');
      }
    }
    if (due.length > USERS_PER_LOOK && this.runner.hasRoom()) return 0;
    this.#passedOver.clear();
    return Math.max(0, Math.min((store.soonest(began) ?? Infinity) - now(), LOOK_MS));
  }

  /** Follows a change of the clock or of the user's zone, and gives their schedules. */
  replan(userId: string): StoredSchedule[] {
    const { store, now, zoneOf } = this.#parts;
    return store.all(userId).map((schedule) => {
      const timing = replan(schedule, zoneOf(userId), now());
      if (timing) store.put(userId, { ...schedule, ...timing });
      return { ...schedule, ...timing };
    });
  }

  close(): void {
    this.#state = 'closed';
    clearTimeout(this.#timer);
    this.runner.close();
  }

  #wait(ms: number): void {
    if (this.#state !== 'started') return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      try {
        this.#wait(this.look());
      } catch (error) {
        this.#parts.log.error({ cause: explain(error) }, 'the index of schedules could not be read');
        this.#wait(LOOK_MS);
      }
    }, ms).unref();
  }

  #visit(user: User): void {
    const { store, now } = this.#parts;
    const due = this.replan(user.id)
      .filter(({ next_at }) => next_at !== null && next_at <= now())
      .sort((a, b) => Number(a.next_at) - Number(b.next_at));
    for (const schedule of due) this.#take(user, schedule);
    store.index(user.id);
  }

  #take(user: User, schedule: StoredSchedule): void {
    const { store, runLog, performer, now, zoneOf } = this.#parts;
    const { id, job, next_at } = schedule;
    const overlaps = this.runner.isRunning(user.id, id);
    // A single run has no next time to fall back on, so it waits its turn.
    if (overlaps ? schedule.cron === null : !this.runner.hasRoom(user.id)) return;
    const problem = job ? performer.lapse(user, job) : UNREADABLE;
    const after = problem
      ? { paused: true, next_at: null, problem }
      : advance(schedule, zoneOf(user.id), now());
    let runId = '';
    // On disk together and before anything runs, so that no crash can make a time run twice.
    store.atomically(user.id, () => {
      store.put(user.id, { ...schedule, ...after });
      runId = runLog.begin(user.id, id, next_at, now());
      if (problem) runLog.end(user.id, runId, 'failed', { ...NO_RESULT, problem }, now());
      else if (overlaps) runLog.end(user.id, runId, 'skipped', NO_RESULT, now());
    });
    if (job && !problem && !overlaps) this.runner.launch(user, id, runId, job);
    this.runner.prune(user.id, id);
  }
}
