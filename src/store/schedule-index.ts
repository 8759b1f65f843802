import type { Database } from './database.ts';

/**
 * Makes a user's row in system.db say when their next schedule is due, from their own database. Call it after that
 * database was replaced, as by a restore. A running daemon needs no other news.
 */
export function indexSchedules(system: Database, own: Database, userId: string): void {
  const row = own
    .prepare<[], { next_at: number | null; planned_at: number }>(
      `SELECT min(next_at) AS next_at, max(iif(cron IS NULL, 0, planned_at)) AS planned_at
       FROM schedules WHERE next_at IS NOT NULL`,
    )
    .get();
  if (!row || row.next_at === null)
    system.prepare('DELETE FROM schedule_index WHERE user_id = ?').run(userId);
  else
    system
      .prepare('INSERT OR REPLACE INTO schedule_index VALUES (?, ?, ?)')
      .run(userId, row.next_at, row.planned_at);
}
