/** Part of the first migration of system.db. A link hides the account in `app_users` that has the same id. */
export const FIRST_APP_TABLES = `
  CREATE TABLE apps (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    security_group TEXT NOT NULL
  ) STRICT;

  CREATE TABLE app_folders (
    app TEXT NOT NULL,
    space_id TEXT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    access TEXT NOT NULL,
    PRIMARY KEY (app, space_id)
  ) STRICT;

  CREATE TABLE app_links (
    app TEXT NOT NULL,
    external_id TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    linked_at TEXT NOT NULL,
    PRIMARY KEY (app, external_id)
  ) STRICT;
  CREATE INDEX app_links_by_user ON app_links (user_id);

  CREATE VIEW app_reach AS SELECT app, user_id FROM app_users UNION ALL SELECT app, user_id FROM app_links
    UNION ALL SELECT made_by_app, id FROM users WHERE group_chat IS NOT NULL;

  CREATE TABLE app_passes (
    hash BLOB NOT NULL,
    kind TEXT NOT NULL,
    app TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    made_with TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    PRIMARY KEY (user_id, kind, app)
  ) STRICT;
  CREATE INDEX app_passes_by_hash ON app_passes (substr(hash, 1, 4))`;
