/** The migrations of system.db. A released entry never changes. */
export const SYSTEM_MIGRATIONS = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

  CREATE TABLE users (
    id TEXT PRIMARY KEY,
    username TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    active INTEGER NOT NULL DEFAULT 1,
    password_hash TEXT,
    created_at TEXT NOT NULL
  ) STRICT;

  CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    user_id TEXT REFERENCES users ON DELETE CASCADE,
    scopes TEXT NOT NULL,
    app TEXT NOT NULL,
    created_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX api_keys_by_user ON api_keys (user_id);

  CREATE TABLE app_users (
    app TEXT NOT NULL,
    external_id TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (app, external_id)
  ) STRICT;
  CREATE INDEX app_users_by_user ON app_users (user_id);

  CREATE TABLE computers (
    id TEXT PRIMARY KEY,
    waiting_since INTEGER,
    notice TEXT
  ) STRICT;
  `,
];
