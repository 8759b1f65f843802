import type { Sender } from '../../accounts/writers.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Sealer } from '../../secrets/sealer.ts';
import type { Database } from '../../store/database.ts';
import type { Draft } from '../compose.ts';
import type { Address } from '../store.ts';

export interface Letter {
  draft: Draft & { sender: Sender };
  /** As of its sending. A later promotion does not reach back. */
  byWriter: boolean;
}

const OF_CONVERSATION = 'FROM waiting_messages WHERE user_id = @user_id AND conversation_id = @id';

/** The messages of group chats that wait for a turn, encrypted and in order. */
export class Backlog {
  readonly #db: Database;
  readonly #sealer: Sealer;

  constructor(db: Database, sealer: Sealer) {
    this.#db = db;
    this.#sealer = sealer;
  }

  add({ id, user_id }: Address, letter: Letter): void {
    const count = this.#db
      .prepare('SELECT count(*) FROM waiting_messages WHERE user_id = ?')
      .pluck()
      .get(user_id);
    if (Number(count) >= LIMITS.waitingMessages - (letter.byWriter ? 0 : LIMITS.waitingOfWriters)) {
      throw new BerthError(
        'rate_limited',
        `${count} messages of this group are waiting for the assistant. Send this one again later.`,
      );
    }
    const sealed = this.#sealer.seal(JSON.stringify(letter), ['waiting_messages', user_id, id]);
    this.#db.prepare('INSERT INTO waiting_messages VALUES (NULL, ?, ?, ?)').run(user_id, id, sealed);
  }

  first({ id, user_id }: Address): (Letter & { place: number }) | undefined {
    const row = this.#db
      .prepare<[Address], { place: number; sealed: string }>(
        `SELECT place, sealed ${OF_CONVERSATION} ORDER BY place`,
      )
      .get({ id, user_id });
    if (!row) return undefined;
    const letter: Letter = JSON.parse(
      String(this.#sealer.open(row.sealed, ['waiting_messages', user_id, id])),
    );
    return { ...letter, place: row.place };
  }

  remove(place: number): void {
    this.#db.prepare('DELETE FROM waiting_messages WHERE place = ?').run(place);
  }

  clear({ id, user_id }: Address): void {
    this.#db.prepare(`DELETE ${OF_CONVERSATION}`).run({ id, user_id });
  }

  /** Of one group, or else of all. */
  conversations(userId?: string): Address[] {
    return this.#db
      .prepare<[string | null], Address>(
        'SELECT DISTINCT conversation_id AS id, user_id FROM waiting_messages WHERE user_id = ifnull(?, user_id)',
      )
      .all(userId ?? null);
  }
}
