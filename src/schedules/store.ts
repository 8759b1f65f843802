import { BerthError, hasCode } from '../core/errors.ts';
import type { Sealer } from '../secrets/sealer.ts';
import type { Database } from '../store/database.ts';
import { indexSchedules } from '../store/schedule-index.ts';
import type { UserDatabases } from '../store/user-databases.ts';
import type { Job } from './job.ts';
import { CORRECTION_MS, type Timing } from './timing.ts';
import type { When } from './when.ts';

export interface StoredSchedule extends When, Timing {
  id: string;
  paused: boolean;
  created_at: number;
  /** Undefined if it does not open. */
  job: Job | undefined;
  /** Why Berth paused it. */
  problem: string | null;
}

type Row = Omit<StoredSchedule, 'paused' | 'job' | 'problem'> & { paused: number; sealed: string };

export const UNREADABLE =
  'This schedule cannot be read: it is damaged, or its master key was lost. Delete it, and make it again.';

/** Schedules, each in its user's own database, and the index of them in system.db. */
export class ScheduleStore {
  readonly #system: Database;
  readonly #databases: UserDatabases;
  readonly #sealer: Sealer;

  constructor(system: Database, databases: UserDatabases, sealer: Sealer) {
    this.#system = system;
    this.#databases = databases;
    this.#sealer = sealer;
  }

  all(userId: string): StoredSchedule[] {
    const query = this.#databases.get(userId).prepare<[], Row>('SELECT * FROM schedules ORDER BY rowid');
    return query.all().map((row) => this.#read(userId, row));
  }

  get(userId: string, id: string): StoredSchedule {
    const query = this.#databases.get(userId).prepare<[string], Row>('SELECT * FROM schedules WHERE id = ?');
    const row = query.get(id.toLowerCase());
    if (row) return this.#read(userId, row);
    throw new BerthError('not_found', 'You have no schedule with that id. List yours to see their ids.');
  }

  /** One that does not open keeps its sealed part, for the day that its key turns up. */
  put(userId: string, { job, problem, paused, ...columns }: StoredSchedule): void {
    const sealed =
      job && this.#sealer.seal(JSON.stringify({ job, problem }), ['schedules', userId, columns.id]);
    this.#databases
      .get(userId)
      .prepare(
        `INSERT INTO schedules
         VALUES (@id, @cron, @at, @paused, @next_at, @planned_at, @reached, @zone, @created_at, ifnull(@sealed, ''))
         ON CONFLICT DO UPDATE SET cron = @cron, at = @at, paused = @paused, next_at = @next_at,
           planned_at = @planned_at, reached = @reached, zone = @zone, sealed = ifnull(@sealed, sealed)`,
      )
      .run({ ...columns, paused: Number(paused), sealed: sealed ?? null });
  }

  delete(userId: string, id: string): void {
    this.#databases.get(userId).prepare('DELETE FROM schedules WHERE id = ?').run(id);
  }

  atomically(userId: string, work: () => void): void {
    this.#databases.get(userId).transaction(work)();
  }

  /**
   * Has the user's schedules looked at soon, or with no user everybody's. Call it before a time moves earlier: no
   * transaction spans the two databases, and after a crash the index may be early but never late.
   */
  flag(userId?: string): void {
    if (userId === undefined) this.#system.exec('UPDATE schedule_index SET next_at = 0');
    else this.#system.prepare('INSERT OR REPLACE INTO schedule_index VALUES (?, 0, 0)').run(userId);
  }

  index(userId: string): void {
    indexSchedules(this.#system, this.#databases.get(userId), userId);
  }

  /** The active users who need looking at, the longest overdue first. */
  due(now: number): string[] {
    return this.#system
      .prepare<[number, number], string>(
        `SELECT user_id FROM schedule_index CROSS JOIN users ON id = user_id
         WHERE active AND (next_at <= ? OR planned_at > ?) ORDER BY next_at`,
      )
      .pluck()
      .all(now, now + CORRECTION_MS);
  }

  soonest(after: number): number | undefined {
    const query = 'SELECT min(next_at) FROM schedule_index WHERE next_at > ?';
    return this.#system.prepare<[number], number | null>(query).pluck().get(after) ?? undefined;
  }

  #read(userId: string, { sealed, paused, ...columns }: Row): StoredSchedule {
    const plain = { ...columns, paused: paused === 1 };
    try {
      return {
        ...plain,
        ...JSON.parse(String(this.#sealer.open(sealed, ['schedules', userId, columns.id]))),
      };
    } catch (error) {
      if (!hasCode(error, 'verification_failed')) throw error;
      return { ...plain, job: undefined, problem: UNREADABLE };
    }
  }
}
