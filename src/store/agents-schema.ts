/** Part of the first migration of system.db: every username that each account has had. A row outlives its user. */
export const FIRST_AGENT_TABLES = `
  CREATE TABLE held_names (name TEXT NOT NULL, user_id TEXT NOT NULL, PRIMARY KEY (name, user_id)) STRICT, WITHOUT ROWID;
  CREATE TRIGGER name_taken AFTER INSERT ON users BEGIN
    INSERT OR IGNORE INTO held_names VALUES (NEW.username, NEW.id);
  END;
  CREATE TRIGGER name_changed AFTER UPDATE OF username ON users BEGIN
    INSERT OR IGNORE INTO held_names VALUES (NEW.username, NEW.id);
  END;
`;

/** Part of the first migration of each user.db. What was asked and answered is in the conversation of the same id. */
export const FIRST_DELEGATION_TABLES = `
  CREATE TABLE delegations (
    id TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    parent_id TEXT,
    caller TEXT NOT NULL,
    purpose TEXT NOT NULL,
    isolated INTEGER NOT NULL,
    outcome TEXT,
    ended_at TEXT
  ) STRICT;
  CREATE INDEX delegations_by_parent ON delegations (parent_id);
  CREATE TRIGGER delegations_follow AFTER DELETE ON conversations BEGIN
    DELETE FROM conversations WHERE id IN (
      WITH RECURSIVE below (id) AS (
        SELECT id FROM delegations WHERE parent_id = OLD.id
        UNION SELECT delegations.id FROM delegations JOIN below ON parent_id = below.id)
      SELECT id FROM below);
  END;
`;
