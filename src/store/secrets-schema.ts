/** Part of the first migration of system.db. */
export const FIRST_SECRET_TABLES = `
  CREATE TABLE data_keys (
    id TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,
    wrapped TEXT NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    -- Its master key was given up for lost. It opens nothing until that is found.
    lost INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE secrets (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    name TEXT NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (user_id, name)
  ) STRICT;

  CREATE TABLE secret_binaries (name TEXT PRIMARY KEY, definition TEXT NOT NULL) STRICT;
`;
