const NOTE_JOINT = `WHEN new.access = 'write' BEGIN
    INSERT INTO joint_projects SELECT id FROM spaces
    WHERE id = new.space_id AND owner_id != new.user_id AND id NOT IN (SELECT id FROM joint_projects);
  END`;

/** `id` is a user's or a space's. */
export const FIRST_DISK_TABLES = `
  CREATE TABLE disk_use (
    id TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL,
    parts TEXT NOT NULL,
    complete INTEGER NOT NULL,
    measured_at TEXT,
    stale INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE disk_limits (id TEXT PRIMARY KEY, allowance ANY NOT NULL) STRICT;

  -- They count as their owner's trash, or deleting projects would be a way to fill the disk.
  CREATE TABLE deleted_projects (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL,
    deleted_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX deleted_projects_by_owner ON deleted_projects (owner_id);

  -- Those that have ever had a second writer, so that leaving one does not make its files the owner's doing.
  CREATE TABLE joint_projects (id TEXT PRIMARY KEY REFERENCES spaces ON DELETE CASCADE) STRICT;
  CREATE TRIGGER disk_notes_new_writer AFTER INSERT ON members ${NOTE_JOINT};
  CREATE TRIGGER disk_notes_promotion AFTER UPDATE ON members ${NOTE_JOINT};
  CREATE TRIGGER disk_notes_new_owner AFTER UPDATE OF owner_id ON spaces WHEN new.owner_id != old.owner_id BEGIN
    INSERT INTO joint_projects SELECT new.id WHERE new.id NOT IN (SELECT id FROM joint_projects);
  END;

  CREATE TRIGGER disk_forgets_space AFTER DELETE ON spaces BEGIN
    INSERT INTO deleted_projects
    SELECT old.id, old.owner_id, strftime('%Y-%m-%dT%H:%M:%fZ')
    WHERE old.owner_id IS NOT NULL AND old.id NOT IN (SELECT id FROM disk_limits);
    DELETE FROM disk_use WHERE id = old.id;
    DELETE FROM disk_limits WHERE id = old.id;
  END;

  CREATE TRIGGER disk_forgets_user AFTER DELETE ON users BEGIN
    DELETE FROM deleted_projects WHERE owner_id = old.id;
    DELETE FROM disk_use WHERE id = old.id;
    DELETE FROM disk_limits WHERE id = old.id;
  END`;
