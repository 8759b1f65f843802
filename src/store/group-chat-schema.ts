/** Part of the first migration of system.db. Waiting messages are here so that a start finds them all at once. */
export const FIRST_GROUP_CHAT_TABLES = `
  CREATE TABLE writers (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    sender_id TEXT NOT NULL,
    name TEXT,
    PRIMARY KEY (user_id, sender_id)
  ) STRICT;

  CREATE TABLE waiting_messages (
    place INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    conversation_id TEXT NOT NULL,
    sealed TEXT NOT NULL
  ) STRICT;
  CREATE INDEX waiting_messages_by_conversation ON waiting_messages (user_id, conversation_id)`;
