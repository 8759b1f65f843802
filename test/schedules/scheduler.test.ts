import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Users } from '../../src/accounts/users.ts';
import { DataFolder } from '../../src/core/data-folder.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { createLog } from '../../src/core/log.ts';
import { DAY_MS, MINUTE_MS } from '../../src/core/time.ts';
import type { User } from '../../src/policy/principal.ts';
import type { Authorship, Caller, Performer } from '../../src/schedules/job.ts';
import { NO_RESULT, RunLog } from '../../src/schedules/run-log.ts';
import type { ScheduleInput } from '../../src/schedules/schedule.ts';
import { Scheduler } from '../../src/schedules/scheduler.ts';
import { Schedules } from '../../src/schedules/schedules.ts';
import { ScheduleStore } from '../../src/schedules/store.ts';
import { advance, plan, replan } from '../../src/schedules/timing.ts';
import { Sealer } from '../../src/secrets/sealer.ts';
import { Audit } from '../../src/store/audit.ts';
import { openDatabase } from '../../src/store/database.ts';
import { indexSchedules } from '../../src/store/schedule-index.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { UserDatabases } from '../../src/store/user-databases.ts';
import { scratchFolder } from '../support/fixtures.ts';
import '../support/seed.ts';

const log = createLog({ log_level: 'silent' });
const authorship: Authorship = {
  sign: () => ({ surface: 'http', agent: 'assistant', byAgent: false, acting: false }),
  settingOf: () => ({ agent: 'assistant', project_id: null }),
  projectPath: () => undefined,
};

/** The real stores and scheduler, with a clock that the test sets and runs that the test ends. */
class Box {
  readonly data = new DataFolder(scratchFolder());
  readonly db = openDatabase(':memory:', SYSTEM_MIGRATIONS);
  readonly users = new Users(this.db);
  readonly databases = new UserDatabases(this.data);
  readonly ann = this.addUser('ann');
  key = { id: 'k', bytes: Buffer.alloc(32) };
  now = Date.parse('2027-01-15T06:00Z');
  zone = 'UTC';
  begun: string[] = [];
  endings: (() => void)[] = [];
  scheduler: Scheduler;
  schedules: Schedules;

  constructor() {
    onTestFinished(() => {
      this.scheduler.close();
      this.databases.close();
    });
    this.boot();
  }

  /** Called again, it is a crash: nothing of the last scheduler ends. */
  boot(): void {
    const sealer = new Sealer(
      () => this.key,
      () => this.key,
    );
    const performer: Performer = {
      lapse: () => undefined,
      discard() {},
      perform: (user) => {
        this.begun.push(user.username);
        return new Promise((resolve) => this.endings.push(() => resolve(NO_RESULT)));
      },
    };
    const common = {
      store: new ScheduleStore(this.db, this.databases, sealer),
      runLog: new RunLog(this.databases, sealer),
      now: () => this.now,
      zoneOf: () => this.zone,
    };
    this.endings = [];
    this.scheduler = new Scheduler({ ...common, performer, log, userOf: (id) => this.users.byId(id) });
    const audit = new Audit(this.db, log, 1);
    this.schedules = new Schedules({ ...common, scheduler: this.scheduler, authorship, audit });
  }

  addUser(username: string): User {
    const user = this.users.insert({ username, role: 'operator' });
    mkdirSync(this.data.user(user.id), { recursive: true });
    return user;
  }

  caller(user = this.ann): Caller {
    return {
      principal: { user, scopes: [], acting: false },
      origin: { surface: 'http', agent: 'assistant' },
      byAgent: false,
    };
  }

  add(input: ScheduleInput, user = this.ann): string {
    return this.schedules.create(this.caller(user), { command: 'true', ...input }).id;
  }

  /** Gives how many runs began. */
  look(time: string): number {
    const before = this.begun.length;
    this.now = Date.parse(`${time}Z`);
    while (this.scheduler.look() === 0);
    return this.begun.length - before;
  }

  async finish(): Promise<void> {
    for (const end of this.endings.splice(0)) end();
    await new Promise(setImmediate);
  }

  /** How many runs begin at each of these times, if each ends at once. */
  async through(...times: string[]): Promise<number[]> {
    const counts = [];
    for (const time of times) {
      counts.push(this.look(time));
      await this.finish();
    }
    return counts;
  }

  states(id: string): string[] {
    return this.schedules.runs(this.ann, id).map(({ state }) => state);
  }

  next(id: string): string | undefined {
    return this.schedules.get(this.ann, id).next_at?.slice(0, 16);
  }
}

test('times that were missed, to a stop, a suspend or a jump ahead, are made up for once', async () => {
  const box = new Box();
  const [hourly, single] = [box.add({ cron: '0 * * * *' }), box.add({ at: '2027-01-16 10:00' })];
  expect(await box.through('2027-01-15T06:59', '2027-01-15T07:00', '2027-01-15T07:00')).toEqual([0, 1, 0]);
  box.boot();
  expect(await box.through('2027-01-20T12:30', '2027-01-20T12:31')).toEqual([2, 0]);
  expect(box.schedules.runs(box.ann, hourly)[0]).toMatchObject({
    state: 'succeeded',
    due_at: '2027-01-15T08:00:00.000Z',
    started_at: '2027-01-20T12:30:00.000Z',
  });
  expect(box.next(hourly)).toBe('2027-01-20T13:00');
  expect(box.schedules.get(box.ann, single)).toMatchObject({ state: 'done', next_at: null });
  expect(box.scheduler.look()).toBe(10_000);
});

test('a run that a crash cut short is on record as interrupted, and is not made again', () => {
  const box = new Box();
  const ids = [box.add({ cron: '0 7 * * *' }), box.add({ at: '+1h' })];
  expect(box.look('2027-01-15T07:00')).toBe(2);
  expect(ids.map((id) => box.states(id))).toEqual([['running'], ['running']]);
  box.boot();
  expect(box.look('2027-01-15T07:00')).toBe(0);
  expect(ids.map((id) => box.states(id))).toEqual([['interrupted'], ['interrupted']]);
});

test('a clock that is set back repeats nothing, and one that was far out is followed back', async () => {
  const box = new Box();
  const id = box.add({ cron: '0 7 * * *' });
  expect(await box.through('2027-01-15T07:00', '2027-01-15T06:00', '2027-01-15T07:00')).toEqual([1, 0, 0]);
  // A box with no battery starts in 1970, and then hears the time.
  expect(await box.through('1970-01-01T00:00', '2027-01-15T08:00', '2027-01-16T07:00')).toEqual([0, 0, 1]);
  expect(await box.through('1970-01-01T00:00', '2027-01-17T08:00')).toEqual([0, 1]);
  expect(await box.through('2099-01-01T00:00', '2027-01-18T09:00')).toEqual([1, 0]);
  expect(box.next(id)).toBe('2027-01-19T07:00');
});

test('however the clock wanders within three hours, no time runs twice', () => {
  const steps = fc.array(fc.integer({ min: -180, max: 600 }), { maxLength: 12 });
  fc.assert(
    fc.property(fc.constantFrom('*/20 * * * *', '0 7 * * *'), steps, (cron, steps) => {
      let latest = Date.parse('2027-10-30T12:00Z');
      let schedule = { cron, at: null, ...plan({ cron, at: null }, 'Europe/Rome', latest) };
      let ran = 0;
      for (const minutes of steps) {
        const now = latest + minutes * MINUTE_MS;
        latest = Math.max(latest, now);
        schedule = { ...schedule, ...replan(schedule, 'Europe/Rome', now) };
        if (schedule.next_at > now) continue;
        expect(schedule.next_at).toBeGreaterThan(ran);
        ran = now;
        schedule = { ...schedule, ...advance(schedule, 'Europe/Rome', now) };
        expect(schedule.next_at - now).toBeLessThan(2 * DAY_MS);
      }
    }),
    { numRuns: 50 },
  );
});

test('a new zone moves what repeats, leaves a single time alone, and forgets no run that is owed', () => {
  const box = new Box();
  const [daily, owed, single] = ['0 9 * * *', '30 6 * * *', undefined].map((cron) =>
    box.add(cron ? { cron } : { at: '2027-01-16 09:00' }),
  );
  box.now = Date.parse('2027-01-15T06:45Z');
  box.zone = 'America/New_York';
  expect(box.look('2027-01-15T06:45')).toBe(1);
  expect([daily, owed, single].map((id) => box.next(id))).toEqual([
    '2027-01-15T14:00',
    '2027-01-15T11:30',
    '2027-01-16T09:00',
  ]);
});

test('a time that finds the last run going is skipped, and only the last runs are kept', async () => {
  const box = new Box();
  const id = box.add({ cron: '* * * * *' });
  for (let minute = 10; minute < 20; minute++) box.look(`2027-01-15T06:${minute}`);
  expect(box.states(id)).toEqual([...Array(LIMITS.scheduleSkipsKept).fill('skipped'), 'running']);
  expect(box.schedules.get(box.ann, id).last_run?.state).toBe('running');
  expect(() => box.schedules.runNow(box.caller(), id)).toThrow('running already');
  await box.finish();
  expect(box.states(id).at(-1)).toBe('succeeded');
  await box.through(...Array.from({ length: 22 }, (_, index) => `2027-01-15T06:${20 + index}`));
  expect(box.states(id).filter((state) => state === 'succeeded')).toHaveLength(LIMITS.scheduleRunsKept);
});

test('a paused schedule owes nothing when it is resumed, and a deactivated account runs nothing', async () => {
  const box = new Box();
  const id = box.add({ cron: '0 7 * * *' });
  box.schedules.update(box.caller(), id, { paused: true });
  expect(box.look('2027-01-18T08:00')).toBe(0);
  box.schedules.update(box.caller(), id, { paused: false });
  expect(box.next(id)).toBe('2027-01-19T07:00');
  box.users.update({ ...box.ann, active: false });
  expect(box.look('2027-01-25T08:00')).toBe(0);
  box.users.update(box.ann);
  expect(box.look('2027-01-25T08:00')).toBe(1);
});

test('when many are due, few run at once, nobody takes all the places, and each gets its turn', async () => {
  const box = new Box();
  const people = ['bob', 'cat', 'dan', 'eve', 'fay'].map((name) => box.addUser(name));
  for (const user of people) for (let count = 0; count < 3; count++) box.add({ cron: '0 7 * * *' }, user);
  expect(box.look('2027-01-15T07:00')).toBe(LIMITS.scheduledRuns);
  expect(new Set(box.begun).size).toBe(LIMITS.scheduledRuns / LIMITS.scheduledRunsPerUser);
  await box.finish();
  await box.through('2027-01-15T07:01', '2027-01-15T07:02', '2027-01-15T07:03');
  expect(box.begun.toSorted()).toEqual(people.flatMap(({ username }) => Array(3).fill(username)));
});

test('a start opens no database but those with something due, and the index can be made again', () => {
  const box = new Box();
  for (let count = 0; count < 2000; count++) box.users.insert({ username: `u${count}`, role: 'operator' });
  box.add({ cron: '0 7 * * *' });
  box.add({ cron: '0 9 * * *' }, box.addUser('bob'));
  box.db.exec('DELETE FROM schedule_index');
  for (const { id } of [box.ann, box.users.get('bob')]) indexSchedules(box.db, box.databases.get(id), id);
  const opened = vi.spyOn(box.databases, 'get');
  box.boot();
  expect(box.look('2027-01-15T06:30')).toBe(0);
  expect(opened).not.toHaveBeenCalled();
  expect(box.look('2027-01-15T07:00')).toBe(1);
  expect(new Set(opened.mock.calls.flat())).toEqual(new Set([box.ann.id]));
});

test('one that does not open is paused and kept for the day that its key is back', () => {
  const box = new Box();
  const id = box.add({ cron: '0 7 * * *' });
  const { key } = box;
  box.key = { id: 'k', bytes: Buffer.alloc(32, 1) };
  expect(box.look('2027-01-15T07:00')).toBe(0);
  expect(box.schedules.get(box.ann, id)).toMatchObject({ state: 'paused', name: 'Unreadable schedule' });
  box.key = key;
  expect(box.schedules.update(box.caller(), id, { paused: false })).toMatchObject({
    command: 'true',
    state: 'active',
  });
});

test('at the limit, single runs that are over make way, and nothing else does', async () => {
  const box = new Box();
  box.databases.get(box.ann.id).pragma('synchronous = OFF');
  const spent = box.add({ at: '+1m' });
  await box.through('2027-01-15T06:01');
  for (let count = 0; count < LIMITS.schedulesPerUser; count++) box.add({ at: '+1d' });
  expect(() => box.schedules.get(box.ann, spent)).toThrow('no schedule');
  expect(() => box.add({ at: '+1d' })).toThrow('Delete one first');
});
