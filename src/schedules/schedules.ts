import { doneBy } from '../accounts/trail.ts';
import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { wallClock } from '../core/wall-clock.ts';
import { userOf } from '../policy/capabilities.ts';
import type { User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import { openingOf, taskOf, whenOf } from './draft.ts';
import type { Authorship, Caller, Job } from './job.ts';
import { describeCron, repeatOf } from './repeat.ts';
import { isoOrNull } from './run-log.ts';
import type { Schedule, ScheduleInput, ScheduleRun } from './schedule.ts';
import type { Scheduler, SchedulerParts } from './scheduler.ts';
import { type StoredSchedule, UNREADABLE } from './store.ts';
import { plan } from './timing.ts';

interface Parts extends Pick<SchedulerParts, 'store' | 'runLog' | 'now' | 'zoneOf'> {
  scheduler: Scheduler;
  authorship: Authorship;
  audit: Audit;
}

/** A member's schedules. Whoever makes, changes or resumes one becomes its author, and lends it their rights. */
export class Schedules {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(user: User): { schedules: Schedule[]; time_zone: string } {
    const { store, zoneOf } = this.#parts;
    return {
      schedules: store.all(user.id).map((each) => this.#show(user, each)),
      time_zone: zoneOf(user.id),
    };
  }

  get(user: User, id: string): Schedule {
    return this.#show(user, this.#parts.store.get(user.id, id));
  }

  /** The newest first. */
  runs(user: User, id: string): ScheduleRun[] {
    return this.#parts.scheduler.runner.runsOf(user.id, this.#parts.store.get(user.id, id).id);
  }

  create(caller: Caller, input: ScheduleInput): Schedule {
    const { authorship, now, zoneOf } = this.#parts;
    const user = userOf(caller.principal);
    const task = taskOf(input, caller, authorship);
    const when = whenOf(input, zoneOf(user.id), now());
    if (!when) throw new BerthError('invalid_input', 'Give cron to repeat it, or at to run it once.');
    const job = { name: input.name ?? '', task, author: authorship.sign(caller, task) };
    this.#makeRoom(user);
    const fresh = { id: newId(8), paused: input.paused ?? false, created_at: now(), problem: null };
    return this.#save(caller, { ...fresh, ...when, ...plan(when, zoneOf(user.id), now()), job });
  }

  update(caller: Caller, id: string, input: ScheduleInput): Schedule {
    const { store, authorship, now, zoneOf } = this.#parts;
    const user = userOf(caller.principal);
    const before = store.get(user.id, id);
    const job = { ...jobOf(before), ...(input.name !== undefined && { name: input.name }) };
    const { name, paused = before.paused, ...substance } = input;
    const resumes = before.paused && !paused;
    const signs = resumes || Object.values(substance).some((value) => value !== undefined);
    if (!signs) return this.#save(caller, { ...before, job, paused });

    const task = taskOf(input, caller, authorship, job.task);
    const when = whenOf(input, zoneOf(user.id), now());
    if (resumes && !when && before.at !== null && before.at <= now())
      throw new BerthError('conflict', 'Its time has passed. Give it a new one, or run it now.');
    const replans = resumes || (when && (when.cron !== before.cron || when.at !== before.at));
    return this.#save(caller, {
      ...before,
      ...when,
      ...(replans && plan(when ?? before, zoneOf(user.id), now())),
      job: { ...job, task, author: authorship.sign(caller, task) },
      paused,
      problem: null,
    });
  }

  /** Returns once it has begun. It runs with the caller's rights, whoever its author is. */
  runNow(caller: Caller, id: string): ScheduleRun {
    const { store, runLog, authorship, scheduler, now } = this.#parts;
    const user = userOf(caller.principal);
    const schedule = store.get(user.id, id);
    const job = jobOf(schedule);
    const author = authorship.sign(caller, job.task);
    if (scheduler.runner.isRunning(user.id, schedule.id))
      throw new BerthError('conflict', 'It is running already. Wait for it, or stop it first.');
    if (!scheduler.runner.hasRoom(user.id))
      throw new BerthError('rate_limited', 'Too many schedules are running. Try again when one has ended.');
    const runId = runLog.begin(user.id, schedule.id, null, now());
    scheduler.runner.launch(user, schedule.id, runId, { ...job, author });
    return scheduler.runner.runsOf(user.id, schedule.id, 1)[0] as ScheduleRun;
  }

  /** Ends the run under way, if there is one. */
  async stop(user: User, id: string): Promise<Schedule> {
    await this.#parts.scheduler.runner.stop(
      user.id,
      this.#parts.store.get(user.id, id).id,
      'It was stopped.',
    );
    return this.get(user, id);
  }

  async delete({ principal }: Caller, given: string): Promise<{ id: string }> {
    const { store, scheduler, audit } = this.#parts;
    const user = userOf(principal);
    const { id } = store.get(user.id, given);
    // Its time may come again while the last run ends.
    while (scheduler.runner.isRunning(user.id, id))
      await scheduler.runner.stop(user.id, id, 'It was deleted.');
    this.#erase(user, id);
    store.index(user.id);
    audit.record('security.schedule_deleted', doneBy(principal, user, { id }));
    return { id };
  }

  /** Single runs that are over make way, the oldest first, or reminders would fill the list. */
  #makeRoom(user: User): void {
    const { store, scheduler } = this.#parts;
    const all = store.all(user.id);
    if (all.length < LIMITS.schedulesPerUser) return;
    const spent = all.find(
      (each) => stateOf(each) === 'done' && !scheduler.runner.isRunning(user.id, each.id),
    );
    if (!spent)
      throw new BerthError('conflict', `You have ${LIMITS.schedulesPerUser} schedules. Delete one first.`);
    this.#erase(user, spent.id);
  }

  #erase(user: User, id: string): void {
    const { store, scheduler } = this.#parts;
    store.atomically(user.id, () => {
      scheduler.runner.prune(user.id, id, 0);
      store.delete(user.id, id);
    });
  }

  #save({ principal, origin, byAgent }: Caller, schedule: StoredSchedule): Schedule {
    const { store, scheduler, audit } = this.#parts;
    const user = userOf(principal);
    const { id, paused } = schedule;
    store.flag(user.id);
    store.put(user.id, paused ? { ...schedule, next_at: null } : schedule);
    store.index(user.id);
    scheduler.lookSoon();
    const details = { id, paused, agent: byAgent ? origin.agent : undefined };
    audit.record('security.schedule_set', doneBy(principal, user, details));
    return this.get(user, id);
  }

  #show(user: User, stored: StoredSchedule): Schedule {
    const { scheduler, authorship, zoneOf } = this.#parts;
    const { id, cron, at, job, problem } = stored;
    const time_zone = zoneOf(user.id);
    const command = job && 'command' in job.task ? job.task : undefined;
    const prompt = job && 'prompt' in job.task ? job.task : undefined;
    const runs = scheduler.runner.runsOf(
      user.id,
      id,
      scheduler.runner.isRunning(user.id, id) ? undefined : 1,
    );
    // The run that is going says more than those which were skipped for it.
    const last = runs.find(({ state }) => state === 'running' || state === 'waiting') ?? runs[0];
    return {
      id,
      name: job ? job.name || openingOf(job.task) : 'Unreadable schedule',
      command: command?.command ?? null,
      workdir: command?.workdir ?? null,
      timeout: command?.timeout ?? null,
      prompt: prompt?.prompt ?? null,
      agent: prompt?.agent ?? job?.author.agent ?? '',
      project: (prompt?.project_id && authorship.projectPath(user, prompt.project_id)) || null,
      by_agent: job?.author.byAgent ?? false,
      cron,
      repeat: cron === null ? null : repeatOf(cron),
      at: isoOrNull(at),
      description: cron === null ? `Once, on ${wallClock(at ?? 0, time_zone)}` : describeCron(cron),
      time_zone,
      state: stateOf(stored),
      problem,
      next_at: isoOrNull(stored.next_at),
      last_run: last ? withoutOutput(last) : null,
      created_at: new Date(stored.created_at).toISOString(),
    };
  }
}

function jobOf({ job }: StoredSchedule): Job {
  if (job) return job;
  throw new BerthError('verification_failed', UNREADABLE);
}

function stateOf({ paused, next_at }: StoredSchedule): Schedule['state'] {
  if (paused) return 'paused';
  return next_at === null ? 'done' : 'active';
}

function withoutOutput({ output, ...run }: ScheduleRun): Omit<ScheduleRun, 'output'> {
  return run;
}
