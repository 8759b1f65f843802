import { hasCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import type { Sealer } from '../secrets/sealer.ts';
import type { UserDatabases } from '../store/user-databases.ts';
import type { Result } from './job.ts';
import type { Outcome, ScheduleRun } from './schedule.ts';

interface Row extends Pick<ScheduleRun, 'id' | 'conversation'> {
  state: Outcome;
  due_at: number | null;
  started_at: number;
  ended_at: number | null;
  sealed: string | null;
}

export const NO_RESULT: Result = { exit_code: null, output: '', problem: null };

/** The last runs of each schedule, in its user's own database. */
export class RunLog {
  readonly #databases: UserDatabases;
  readonly #sealer: Sealer;

  constructor(databases: UserDatabases, sealer: Sealer) {
    this.#databases = databases;
    this.#sealer = sealer;
  }

  /** It is stored as interrupted until it ends, so a crash leaves the truth and a start has nothing to mend. */
  begin(userId: string, scheduleId: string, dueAt: number | null, now: number): string {
    const id = newId();
    this.#databases
      .get(userId)
      .prepare("INSERT INTO schedule_runs VALUES (?, ?, 'interrupted', ?, ?, NULL, NULL, NULL)")
      .run(id, scheduleId, dueAt, now);
    return id;
  }

  attach(userId: string, id: string, conversation: string): void {
    const sql = 'UPDATE schedule_runs SET conversation = ? WHERE id = ?';
    this.#databases.get(userId).prepare(sql).run(conversation, id);
  }

  end(userId: string, id: string, state: Outcome, result: Result, now: number): void {
    const kept = JSON.stringify({ ...result, output: withoutMiddle(result.output) });
    this.#databases
      .get(userId)
      .prepare('UPDATE schedule_runs SET state = ?, ended_at = ?, sealed = ? WHERE id = ?')
      .run(state, now, this.#sealer.seal(kept, ['schedule_runs', userId, id]), id);
  }

  /**
   * Deletes all but the newest, and gives the conversations that they had. Skipped ones are counted apart, or they
   * would push out the very run that they were skipped for.
   */
  prune(userId: string, scheduleId: string, keep: number): string[] {
    const query = this.#databases.get(userId).prepare<[string, number, number], string | null>(
      `DELETE FROM schedule_runs WHERE id IN (SELECT id FROM schedule_runs
         WHERE schedule_id = ? AND (state = 'skipped') = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)
       RETURNING conversation`,
    );
    query.all(scheduleId, 1, Math.min(keep, LIMITS.scheduleSkipsKept));
    return query
      .pluck()
      .all(scheduleId, 0, keep)
      .flatMap((conversation) => conversation ?? []);
  }

  /** The newest first. */
  list(userId: string, scheduleId: string, limit = -1): ScheduleRun[] {
    return this.#databases
      .get(userId)
      .prepare<[string, number], Row>(
        `SELECT id, state, due_at, started_at, ended_at, conversation, sealed FROM schedule_runs
         WHERE schedule_id = ? ORDER BY rowid DESC LIMIT ?`,
      )
      .all(scheduleId, limit)
      .map(({ sealed, ...row }) => ({
        ...row,
        due_at: isoOrNull(row.due_at),
        started_at: new Date(row.started_at).toISOString(),
        ended_at: isoOrNull(row.ended_at),
        ...(sealed === null ? NO_RESULT : this.#open(userId, row.id, sealed)),
      }));
  }

  #open(userId: string, id: string, sealed: string): Result {
    try {
      return JSON.parse(String(this.#sealer.open(sealed, ['schedule_runs', userId, id])));
    } catch (error) {
      if (!hasCode(error, 'verification_failed')) throw error;
      return {
        ...NO_RESULT,
        problem: 'This result cannot be read: it is damaged, or its master key was lost.',
      };
    }
  }
}

export function isoOrNull(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}

/** The end is kept, since that is where a failure shows. */
function withoutMiddle(text: string): string {
  if (text.length <= LIMITS.scheduleOutputCharacters) return text;
  const half = LIMITS.scheduleOutputCharacters / 2;
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  return `${head}\n[The middle is cut.]\n${text.slice(-half).replace(/^[\udc00-\udfff]/, '')}`;
}
