/** Part of the first migration of system.db. Each `hash` is a token's SHA-256, found by its first bytes. */
export const FIRST_ACCOUNT_TABLES = `
  CREATE TABLE sign_ins (
    id TEXT PRIMARY KEY,
    hash BLOB NOT NULL,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    created_at TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    key_id TEXT REFERENCES api_keys ON DELETE CASCADE
  ) STRICT;
  CREATE INDEX sign_ins_by_hash ON sign_ins (substr(hash, 1, 4));
  CREATE INDEX sign_ins_by_user ON sign_ins (user_id);

  CREATE TABLE invites (
    id TEXT PRIMARY KEY,
    hash BLOB NOT NULL,
    first_run INTEGER NOT NULL,
    role TEXT NOT NULL,
    security_group TEXT NOT NULL,
    note TEXT,
    made_by TEXT REFERENCES users ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    expires_at TEXT NOT NULL
  ) STRICT;

  CREATE TABLE pairings (
    id TEXT PRIMARY KEY,
    hash BLOB NOT NULL,
    code TEXT NOT NULL,
    username TEXT NOT NULL,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    approved_for TEXT REFERENCES users ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    expires_at TEXT NOT NULL
  ) STRICT`;
