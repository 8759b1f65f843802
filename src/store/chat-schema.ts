/** Part of the first migration of system.db. */
export const FIRST_CHAT_TABLES = `
  CREATE TABLE providers (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    base_url TEXT NOT NULL,
    sealed_key TEXT
  ) STRICT;

  CREATE TABLE models (
    id TEXT PRIMARY KEY,
    provider TEXT NOT NULL REFERENCES providers ON DELETE CASCADE,
    purpose TEXT NOT NULL,
    preferred INTEGER NOT NULL,
    definition TEXT NOT NULL
  ) STRICT;

  CREATE TABLE token_usage (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    requests INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (user_id, day, model)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE open_turns (
    conversation_id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    terms TEXT NOT NULL,
    waiting TEXT NOT NULL
  ) STRICT;
`;

/** Part of the first migration of each user.db. What people and models wrote is in the sealed columns. */
export const FIRST_CONVERSATION_TABLES = `
  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    project_id TEXT,
    context_after INTEGER NOT NULL DEFAULT 0,
    sealed TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX conversations_by_time ON conversations (kind, updated_at, id);

  CREATE TABLE messages (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
  ) STRICT;
`;
