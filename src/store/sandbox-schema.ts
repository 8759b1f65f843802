/** Part of the first migration of system.db. A row outlives its user until its container has been ended. */
export const FIRST_SANDBOX_TABLES = `
  CREATE TABLE sandboxes (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL,
    workspace TEXT NOT NULL,
    agent TEXT,
    conversation TEXT,
    created_at INTEGER NOT NULL,
    used_at INTEGER NOT NULL
  ) STRICT;
`;
