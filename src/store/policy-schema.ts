/** Part of the first migration of system.db. */
export const FIRST_POLICY_TABLES = `
  CREATE TABLE security_groups (name TEXT PRIMARY KEY, definition TEXT NOT NULL) STRICT;

  CREATE TABLE allowed_groups (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (user_id, name)
  ) STRICT;

  CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    call_hash TEXT NOT NULL,
    state TEXT NOT NULL,
    request TEXT NOT NULL,
    decided_by TEXT,
    created_at TEXT NOT NULL,
    expires_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX approvals_by_call ON approvals (user_id, call_hash);

  CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    event TEXT NOT NULL,
    actor_id TEXT,
    actor TEXT,
    subject_id TEXT,
    subject TEXT,
    details TEXT NOT NULL
  ) STRICT;
  CREATE INDEX audit_by_time ON audit (at);
`;
