import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { userOf } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { isUnfilled } from './app-identity.ts';
import { doneBy } from './trail.ts';

export const senderSchema = z.strictObject({
  id: z
    .string()
    .max(LIMITS.senderCharacters)
    .regex(/^[^\s\p{C}]+$/u, 'must be the id that the chat service gives the person, with no spaces')
    .refine((id) => !isUnfilled(id), 'was not filled in'),
  name: z.string().max(LIMITS.senderCharacters).optional(),
});

/** Somebody in a group chat, by their bridge's word. Only the id tells people apart. */
export type Sender = z.output<typeof senderSchema>;

/** Who in each group chat may cause a write or a command. */
export class Writers {
  readonly #db: Database;
  readonly #audit: Audit;

  constructor(db: Database, audit: Audit) {
    this.#db = db;
    this.#audit = audit;
  }

  of(group: User): Sender[] {
    return this.#db
      .prepare<[string], { id: string; name: string | null }>(
        'SELECT sender_id AS id, name FROM writers WHERE user_id = ? ORDER BY rowid',
      )
      .all(group.id)
      .map(({ id, name }) => (name === null ? { id } : { id, name }));
  }

  has(group: User, senderId: string): boolean {
    const query = this.#db.prepare('SELECT 1 FROM writers WHERE user_id = ? AND sender_id = ?');
    return query.get(group.id, senderId) !== undefined;
  }

  /** A group chat has no writer only until its first message. */
  admitFirst(caller: Principal, sender: Sender): void {
    const group = userOf(caller);
    if (this.of(group).length === 0) this.set(caller, group, [sender], sender);
  }

  /** `by` is the sender who asked for it. */
  set(caller: Principal, group: User, writers: Sender[], by?: Sender): void {
    // With none, whoever spoke next would become one.
    if (writers.length === 0)
      throw new BerthError('conflict', 'The last writer cannot be removed. Add another first.');
    if (writers.length > LIMITS.writersPerGroupChat)
      throw new BerthError(
        'conflict',
        `A group has at most ${LIMITS.writersPerGroupChat} writers. Remove one first.`,
      );
    const before = this.of(group);
    const missingFrom = (others: Sender[], some: Sender[]): string[] =>
      some.flatMap(({ id }) => (others.some((other) => other.id === id) ? [] : id));
    const details = {
      added: missingFrom(before, writers),
      removed: missingFrom(writers, before),
      by: by?.id,
    };
    this.#db.transaction(() => {
      this.#db.prepare('DELETE FROM writers WHERE user_id = ?').run(group.id);
      const insert = this.#db.prepare('INSERT OR REPLACE INTO writers VALUES (?, ?, ?)');
      for (const { id, name } of writers) insert.run(group.id, id, name);
      if (details.added.length + details.removed.length > 0)
        this.#audit.record('security.writers_changed', doneBy(caller, group, details));
    })();
  }
}
