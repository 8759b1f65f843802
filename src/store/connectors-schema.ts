/** Part of the first migration of system.db. */
export const FIRST_CONNECTOR_TABLES = `
  CREATE TABLE connectors (name TEXT PRIMARY KEY, outline TEXT NOT NULL, sealed TEXT) STRICT;

  CREATE TABLE connector_members (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    connector TEXT NOT NULL REFERENCES connectors ON DELETE CASCADE,
    listing TEXT,
    error TEXT,
    PRIMARY KEY (user_id, connector)
  ) STRICT;
`;
