import { FIRST_ACCOUNT_TABLES } from './accounts-schema.ts';
import { FIRST_AGENT_TABLES } from './agents-schema.ts';
import { FIRST_APP_TABLES } from './apps-schema.ts';
import { FIRST_CHAT_TABLES } from './chat-schema.ts';
import { FIRST_CONNECTOR_TABLES } from './connectors-schema.ts';
import { FIRST_DISK_TABLES } from './disk-schema.ts';
import { FIRST_GROUP_CHAT_TABLES } from './group-chat-schema.ts';
import { FIRST_MEMORY_TABLES } from './memory-schema.ts';
import { FIRST_POLICY_TABLES } from './policy-schema.ts';
import { FIRST_SANDBOX_TABLES } from './sandbox-schema.ts';
import { FIRST_SCHEDULE_INDEX } from './schedules-schema.ts';
import { FIRST_SECRET_TABLES } from './secrets-schema.ts';

/** The migrations of system.db. A released entry never changes. */
export const SYSTEM_MIGRATIONS = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

  CREATE TABLE users (
    id TEXT PRIMARY KEY,
    username TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    active INTEGER NOT NULL DEFAULT 1,
    security_group TEXT NOT NULL DEFAULT 'default',
    password_hash TEXT,
    made_by_app TEXT,
    group_chat TEXT,
    time_zone TEXT,
    created_at TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX users_by_group_chat ON users (made_by_app, group_chat) WHERE group_chat IS NOT NULL;

  CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    hash BLOB NOT NULL,
    name TEXT NOT NULL,
    user_id TEXT REFERENCES users ON DELETE CASCADE,
    scopes TEXT NOT NULL,
    app TEXT NOT NULL,
    made_by TEXT NOT NULL,
    created_at TEXT NOT NULL,
    expires_at TEXT
  ) STRICT;
  CREATE INDEX api_keys_by_hash ON api_keys (substr(hash, 1, 4));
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
    notice TEXT,
    mounts_start TEXT,
    mounts TEXT,
    last_recreate TEXT,
    power TEXT,
    always_awake INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX computers_awake ON computers (id) WHERE power = 'awake' OR always_awake;

  CREATE TABLE saved_results (
    computer TEXT NOT NULL,
    id TEXT NOT NULL,
    listed TEXT NOT NULL,
    report TEXT NOT NULL,
    PRIMARY KEY (computer, id)
  ) STRICT;

  CREATE TABLE spaces (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    slug TEXT NOT NULL,
    owner_id TEXT REFERENCES users,
    description TEXT NOT NULL DEFAULT '',
    linked_path TEXT,
    most_access TEXT NOT NULL DEFAULT 'write',
    everyone TEXT,
    created_at TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX spaces_by_slug ON spaces (kind, ifnull(owner_id, ''), slug);
  CREATE INDEX spaces_by_owner ON spaces (owner_id);
  CREATE INDEX spaces_for_everyone ON spaces (everyone) WHERE everyone IS NOT NULL;
  INSERT INTO spaces (id, kind, name, slug, created_at)
  VALUES ('shared-memory', 'memory', 'shared-memory', '', strftime('%Y-%m-%dT%H:%M:%fZ'));

  CREATE TABLE members (
    space_id TEXT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    access TEXT NOT NULL,
    PRIMARY KEY (space_id, user_id)
  ) STRICT;
  CREATE INDEX members_by_user ON members (user_id);

  CREATE TABLE discards (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    deleted_at TEXT NOT NULL
  ) STRICT;

  CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,
    part TEXT NOT NULL,
    taken_at TEXT NOT NULL,
    snapshot TEXT NOT NULL
  ) STRICT;
  CREATE INDEX snapshots_by_part ON snapshots (part, taken_at);

  CREATE TABLE blocks (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    blocked_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (user_id, blocked_id)
  ) STRICT;
  ${FIRST_ACCOUNT_TABLES};
  ${FIRST_AGENT_TABLES};
  ${FIRST_APP_TABLES};
  ${FIRST_CHAT_TABLES};
  ${FIRST_CONNECTOR_TABLES};
  ${FIRST_DISK_TABLES};
  ${FIRST_GROUP_CHAT_TABLES};
  ${FIRST_MEMORY_TABLES};
  ${FIRST_SANDBOX_TABLES};
  ${FIRST_SCHEDULE_INDEX};
  ${FIRST_SECRET_TABLES};
  ${FIRST_POLICY_TABLES}`,
];
