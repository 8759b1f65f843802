/** Part of the first migration of system.db. schedule-index.ts derives each row from a user.db. */
export const FIRST_SCHEDULE_INDEX = `
  CREATE TABLE schedule_index (
    user_id TEXT PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    next_at INTEGER NOT NULL,
    planned_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID`;

/** Part of the first migration of each user.db. Times are in milliseconds, and all text is in the sealed columns. */
export const FIRST_SCHEDULE_TABLES = `
  CREATE TABLE schedules (
    id TEXT PRIMARY KEY,
    cron TEXT,
    at INTEGER,
    paused INTEGER NOT NULL,
    next_at INTEGER,
    planned_at INTEGER NOT NULL,
    reached INTEGER NOT NULL,
    zone TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    sealed TEXT NOT NULL
  ) STRICT;

  CREATE TABLE schedule_runs (
    id TEXT PRIMARY KEY,
    schedule_id TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
    state TEXT NOT NULL,
    due_at INTEGER,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    conversation TEXT REFERENCES conversations ON DELETE SET NULL,
    sealed TEXT
  ) STRICT;
  CREATE INDEX schedule_runs_by_schedule ON schedule_runs (schedule_id);
  CREATE INDEX schedule_runs_by_conversation ON schedule_runs (conversation)`;
