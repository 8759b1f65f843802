import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { measure } from '../core/measurements.ts';
import type { Database } from './database.ts';

export type SecurityEvent = `security.${string}`;

/** Names, ids and counts. Never a secret's value, a file's content or a whole command. */
export type Details = Record<string, string | number | boolean | null | undefined | string[]>;

interface Person {
  id: string;
  username: string;
}

/** A subject for what every member may read. No user can have this id or name. */
export const EVERYBODY: Person = { id: 'everyone', username: 'everyone' };

export interface Occurrence {
  /** Who did it. Nobody for a service's key, and for a caller who is not known. */
  actor?: Person;
  /** Whom it concerns. They can read the entry too. */
  subject?: Person;
  details?: Details;
}

export interface AuditEntry {
  id: number;
  at: string;
  event: SecurityEvent;
  actor: string | null;
  subject: string | null;
  details: Details;
}

export interface AuditQuery {
  /** An event's name, or its start. */
  event?: string;
  /** Only the entries that this user did or that concern them. */
  userId?: string;
  since?: string;
  before?: number;
  limit: number;
}

const REPEAT_MS = 60_000;
const PRUNE_EVERY = 1000;

/** Security events, written to the log and to a table. */
export class Audit {
  readonly #db: Database;
  readonly #log: Log;
  readonly #days: number;
  readonly #most: number;
  #recent = { since: 0, sources: new Map<SecurityEvent, Set<string>>() };

  constructor(db: Database, log: Log, days: number, most: number = LIMITS.auditEntries) {
    this.#db = db;
    this.#log = log;
    this.#days = days;
    this.#most = most;
  }

  /** Never fails: on a full disk the log still has it, and access must still be revocable. */
  record(event: SecurityEvent, { actor, subject, details = {} }: Occurrence = {}): void {
    const text = JSON.stringify(details, (_, value: unknown) =>
      typeof value === 'string' ? value.slice(0, LIMITS.auditDetailCharacters) : value,
    );
    this.#log.warn({ actor: actor?.username, subject: subject?.username, details: JSON.parse(text) }, event);
    measure({ of: 'security', event });
    try {
      const { lastInsertRowid } = this.#db
        .prepare('INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)')
        .run(
          new Date().toISOString(),
          event,
          actor?.id,
          actor?.username,
          subject?.id,
          subject?.username,
          text,
        );
      if (Number(lastInsertRowid) % PRUNE_EVERY === 0) this.prune();
    } catch (error) {
      this.#log.error({ cause: String(error) }, 'the audit table could not be written');
    }
  }

  /**
   * For refusals, which a caller can repeat at will: each `source` is recorded once a minute, and only so many
   * sources of each event, so that a flood can neither hold up the daemon nor hide a refusal of another kind.
   */
  recordRefusal(event: SecurityEvent, source: string, occurrence: Occurrence = {}): void {
    if (Date.now() - this.#recent.since > REPEAT_MS) this.#recent = { since: Date.now(), sources: new Map() };
    const seen = this.#recent.sources.get(event) ?? new Set();
    if (seen.has(source) || seen.size >= LIMITS.auditRefusalsPerMinute) return;
    this.#recent.sources.set(event, seen.add(source));
    this.record(event, occurrence);
  }

  /** Newest first. */
  query({ event = '', userId, since = '', before = Infinity, limit }: AuditQuery): AuditEntry[] {
    return this.#db
      .prepare<[object], Omit<AuditEntry, 'details'> & { details: string }>(
        `SELECT id, at, event, actor, subject, details FROM audit
         WHERE id < @before AND at >= @since AND substr(event, 1, length(@event)) = @event
           AND (@userId IS NULL OR @userId IN (actor_id, subject_id) OR subject_id = '${EVERYBODY.id}')
         ORDER BY id DESC LIMIT @limit`,
      )
      .all({ event, userId: userId ?? null, since, before, limit })
      .map((row) => ({ ...row, details: JSON.parse(row.details) }));
  }

  prune(): void {
    const oldest = new Date(Date.now() - this.#days * 24 * 3600_000).toISOString();
    this.#db.prepare('DELETE FROM audit WHERE at < ?').run(oldest);
    const count = Number(this.#db.prepare('SELECT count(*) FROM audit').pluck().get());
    if (count <= this.#most) return;
    // What one person has repeated most goes first, or they could push out everybody's history. A tenth goes
    // at once, since this sorts the whole table.
    this.#db
      .prepare(
        `DELETE FROM audit WHERE id IN (SELECT id FROM audit
           ORDER BY row_number() OVER (PARTITION BY actor_id, event ORDER BY id DESC) DESC, id LIMIT ?)`,
      )
      .run(count - Math.floor(this.#most * 0.9));
  }
}
