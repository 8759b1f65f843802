/** The tables of a note store, as migration 1 of both kinds of database has them. A change is a new migration. */
export const FIRST_MEMORY_TABLES = `
  -- Notes and their folders. An id is never reused, since the history knows a note by it.
  CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    folder TEXT NOT NULL,
    type TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified_ms INTEGER NOT NULL,
    version TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX notes_by_folder ON notes (folder);

  -- It is given text that is already folded and split, so its tokenizer needs no Unicode tables.
  CREATE VIRTUAL TABLE note_index USING fts5 (
    name, body, content = '', contentless_delete = 1, tokenize = 'porter ascii'
  );

  -- Notes that have changed since they were indexed. Only a large change leaves any here once it has committed.
  CREATE TABLE note_backlog (id INTEGER PRIMARY KEY) STRICT;

  -- For search by meaning. These three stay empty until a store is searched with an embeddings model.
  CREATE TABLE note_vector_model (key TEXT NOT NULL) STRICT;
  CREATE TABLE note_vector_backlog (id INTEGER PRIMARY KEY) STRICT;
  CREATE TABLE note_vectors (
    id INTEGER PRIMARY KEY,
    note_id INTEGER NOT NULL,
    part INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    vector BLOB NOT NULL
  ) STRICT;
  CREATE INDEX note_vectors_by_note ON note_vectors (note_id);
  CREATE TRIGGER note_vectors_wanted AFTER INSERT ON notes
  WHEN new.type = 'file' AND EXISTS (SELECT 1 FROM note_vector_model) BEGIN
    INSERT OR IGNORE INTO note_vector_backlog VALUES (new.id);
  END;
  CREATE TRIGGER note_vectors_outdated AFTER UPDATE OF path, text ON notes
  WHEN new.type = 'file' AND EXISTS (SELECT 1 FROM note_vector_model) BEGIN
    INSERT OR IGNORE INTO note_vector_backlog VALUES (new.id);
  END;
  CREATE TRIGGER note_vectors_removed AFTER DELETE ON notes WHEN EXISTS (SELECT 1 FROM note_vector_model) BEGIN
    DELETE FROM note_vectors WHERE note_id = old.id;
    DELETE FROM note_vector_backlog WHERE id = old.id;
  END;

  CREATE TABLE note_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    note_id INTEGER NOT NULL,
    type TEXT NOT NULL,
    action TEXT NOT NULL,
    path TEXT NOT NULL,
    from_path TEXT,
    author_id TEXT NOT NULL,
    author_name TEXT NOT NULL,
    batch TEXT NOT NULL,
    undoes INTEGER,
    changed_ms INTEGER NOT NULL,
    delta TEXT NOT NULL
  ) STRICT;
  CREATE INDEX note_changes_by_note ON note_changes (note_id);
  CREATE INDEX note_changes_by_path ON note_changes (path);
  CREATE INDEX note_changes_by_batch ON note_changes (batch, path);
  CREATE INDEX note_changes_by_origin ON note_changes (from_path) WHERE from_path IS NOT NULL;
  CREATE INDEX note_changes_by_undone ON note_changes (undoes) WHERE undoes IS NOT NULL;

  -- So that checking a limit does not count the whole store.
  CREATE TABLE note_totals (
    entries INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    change_bytes INTEGER NOT NULL
  ) STRICT;
  INSERT INTO note_totals VALUES (0, 0, 0, 0);
  CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    UPDATE note_totals SET entries = entries + 1, bytes = bytes + new.size;
  END;
  CREATE TRIGGER note_resized AFTER UPDATE OF size ON notes BEGIN
    UPDATE note_totals SET bytes = bytes + new.size - old.size;
  END;
  CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
    UPDATE note_totals SET entries = entries - 1, bytes = bytes - old.size;
  END;
  CREATE TRIGGER note_change_added AFTER INSERT ON note_changes BEGIN
    UPDATE note_totals SET changes = changes + 1, change_bytes = change_bytes + octet_length(new.delta);
  END;
  CREATE TRIGGER note_change_removed AFTER DELETE ON note_changes BEGIN
    UPDATE note_totals SET changes = changes - 1, change_bytes = change_bytes - octet_length(old.delta);
  END;
`;

/** Part of the first migration of each user.db. */
export const FIRST_TEXT_VECTOR_TABLE = `
  CREATE TABLE text_vectors (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, vector BLOB NOT NULL) STRICT;
`;
