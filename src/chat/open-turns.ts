import type { Mandate } from '../policy/mandate.ts';
import type { Principal } from '../policy/principal.ts';
import type { Database } from '../store/database.ts';
import type { Address } from './store.ts';

/** On what terms a turn runs, beyond its user's own rights. It holds nothing that anybody wrote. */
export interface Terms {
  /** Another's key began it, acting for the user. */
  acting: boolean;
  /** The id of the key that began it. A schedule that the turn makes ends with that key. */
  key?: string;
  /** The id of the group chat's writer who began it. Without one, a group chat's turn only reads. */
  writer?: string;
  /** A tool call over HTTP or MCP began it. A bridge's own calls have no sender, and all the group's rights. */
  direct?: true;
  /** For a task that was delegated. */
  mandate?: Mandate;
}

export interface OpenTurn extends Address {
  terms: Terms;
  /** The ids of the calls that wait for approval, and so have not run. */
  waiting: string[];
}

/** The turns under way, so that a start finds those which a crash cut short without opening every database. */
export class OpenTurns {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): OpenTurn[] {
    return this.#db
      .prepare<[], Address & Record<'terms' | 'waiting', string>>(
        'SELECT conversation_id AS id, user_id, terms, waiting FROM open_turns',
      )
      .all()
      .map((row) => ({ ...row, terms: JSON.parse(row.terms), waiting: JSON.parse(row.waiting) }));
  }

  save({ id, user_id, terms, waiting }: OpenTurn): void {
    this.#db
      .prepare('INSERT OR REPLACE INTO open_turns VALUES (?, ?, ?, ?)')
      .run(id, user_id, JSON.stringify(terms), JSON.stringify(waiting));
  }

  delete(id: string): void {
    this.#db.prepare('DELETE FROM open_turns WHERE conversation_id = ?').run(id);
  }
}

export function keyOf({ signedIn, credential }: Principal): string | undefined {
  return signedIn ? undefined : credential?.id;
}
