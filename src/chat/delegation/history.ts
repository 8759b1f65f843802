import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { timestamp } from '../../core/time.ts';
import type { UserDatabases } from '../../store/user-databases.ts';
import type { Delegated } from '../../tools/delegation.ts';
import type { Address, ConversationStore } from '../store.ts';

export type Outcome = Delegated['outcome'] | 'stopped';

export interface Delegation {
  /** Also that of its conversation, which has its messages. */
  id: string;
  agent: string;
  /** The agent that delegated it. */
  caller: string;
  /** The conversation or delegation that it came from. Null for a call over HTTP or MCP. */
  parent: string | null;
  purpose: 'task' | 'review';
  /** The start of the task. */
  title: string;
  isolated: boolean;
  /** `waiting` is for an approval. */
  state: Outcome | 'working' | 'waiting' | 'interrupted';
  created_at: string;
  ended_at: string | null;
}

export interface HistoryQuery {
  parent?: string;
  before?: string;
  limit: number;
}

type Row = Pick<Delegation, 'id' | 'caller' | 'parent' | 'purpose' | 'ended_at'> & {
  isolated: number;
  outcome: Outcome | null;
};

/** Who delegated what, in each user's own database. An entry goes with the conversation that it came from. */
export class History {
  readonly #databases: UserDatabases;
  readonly #store: ConversationStore;

  constructor(databases: UserDatabases, store: ConversationStore) {
    this.#databases = databases;
    this.#store = store;
  }

  begin(
    { id, user_id }: Address,
    entry: Pick<Delegation, 'caller' | 'parent' | 'purpose' | 'isolated'>,
  ): void {
    this.#databases
      .get(user_id)
      .prepare('INSERT INTO delegations VALUES (@id, @parent, @caller, @purpose, @isolated, NULL, NULL)')
      .run({ ...entry, id, isolated: Number(entry.isolated) });
  }

  /** Deletes all but the newest, and those that are `running`. */
  prune(userId: string, running: string[]): void {
    this.#databases
      .get(userId)
      .prepare(
        `DELETE FROM conversations WHERE id IN (SELECT id FROM delegations ORDER BY rowid DESC LIMIT -1 OFFSET ?)
           AND id NOT IN (SELECT value FROM json_each(?))`,
      )
      .run(LIMITS.delegationsKept, JSON.stringify(running));
  }

  end({ id, user_id }: Address, outcome: Outcome): void {
    this.#databases
      .get(user_id)
      .prepare('UPDATE delegations SET outcome = ?, ended_at = ? WHERE id = ?')
      .run(outcome, timestamp(), id);
  }

  /** The newest first. `stateOf` is asked about those with no outcome. */
  list(
    userId: string,
    { parent, before, limit }: HistoryQuery,
    stateOf: (id: string) => Delegation['state'],
  ): { delegations: Delegation[]; truncated: boolean } {
    const db = this.#databases.get(userId);
    const below = before
      ? db.prepare('SELECT rowid FROM delegations WHERE id = ?').pluck().get(before)
      : null;
    if (below === undefined) throw new BerthError('not_found', 'before: you have no such delegation');
    const rows = db
      .prepare<[object], Row>(
        `SELECT id, parent_id AS parent, caller, purpose, isolated, outcome, ended_at FROM delegations
         WHERE (@parent IS NULL OR parent_id = @parent) AND (@below IS NULL OR rowid < @below)
         ORDER BY rowid DESC LIMIT @limit`,
      )
      .all({ parent: parent ?? null, below, limit: limit + 1 });
    const delegations = rows.slice(0, limit).map(({ outcome, isolated, ...row }) => {
      const { agent, title, created_at } = this.#store.get({ id: row.id, user_id: userId });
      return {
        ...row,
        agent,
        title,
        isolated: isolated === 1,
        state: outcome ?? stateOf(row.id),
        created_at,
      };
    });
    return { delegations, truncated: rows.length > limit };
  }
}
