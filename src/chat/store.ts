import { BerthError, hasCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { timestamp } from '../core/time.ts';
import type { Sealer } from '../secrets/sealer.ts';
import type { UserDatabases } from '../store/user-databases.ts';
import type { Entry } from './messages.ts';

/** The part of a conversation that is encrypted. */
export interface Particulars {
  title: string;
  /** A person chose the title, or a model has. */
  titled: boolean;
  agent: string;
  /** Null for the default. */
  model: string | null;
}

export interface StoredConversation extends Particulars {
  id: string;
  user_id: string;
  /** Only `chat` is listed. `relayed` is a chat app's, and `scheduled` goes with the run that it is the result of. */
  kind: 'chat' | 'relayed' | 'delegation' | 'scheduled';
  project_id: string | null;
  /** The model reads only the messages after this one. */
  context_after: number;
  created_at: string;
  updated_at: string;
}

export type Address = Pick<StoredConversation, 'id' | 'user_id'>;

export interface Selection {
  kind: StoredConversation['kind'];
  projectId?: string;
  /** The last one of the page before. */
  before?: Pick<StoredConversation, 'id' | 'updated_at'>;
  limit: number;
}

type Row = Omit<StoredConversation, keyof Particulars | 'user_id'> & { sealed: string };

const UNREADABLE: Particulars = { title: 'Unreadable conversation', titled: true, agent: '', model: null };

/** Conversations and their messages, each in its user's own database. */
export class ConversationStore {
  readonly #databases: UserDatabases;
  readonly #sealer: Sealer;
  readonly #onDelete: (address: Address) => void;

  constructor(databases: UserDatabases, sealer: Sealer, onDelete: (address: Address) => void) {
    this.#onDelete = onDelete;
    this.#databases = databases;
    this.#sealer = sealer;
  }

  create(
    userId: string,
    { kind, project_id, ...particulars }: Particulars & Pick<StoredConversation, 'kind' | 'project_id'>,
  ): StoredConversation {
    const db = this.#databases.get(userId);
    if (Number(db.prepare('SELECT count(*) FROM conversations').pluck().get()) >= LIMITS.conversationsPerUser)
      throw new BerthError(
        'conflict',
        `You have ${LIMITS.conversationsPerUser} conversations. Delete some first.`,
      );
    const address = { id: newId(), user_id: userId };
    const now = timestamp();
    db.prepare('INSERT INTO conversations VALUES (?, ?, ?, 0, ?, ?, ?)').run(
      address.id,
      kind,
      project_id,
      this.#seal(particulars, address, 0),
      now,
      now,
    );
    return this.get(address);
  }

  /** One that does not open is given under a stand-in title, so that it can be listed and deleted. */
  get(address: Address): StoredConversation {
    const { sealed, ...row } = this.#row(address);
    try {
      return { ...row, ...address, ...this.#open<Particulars>(sealed, address, 0) };
    } catch (error) {
      if (!hasCode(error, 'verification_failed')) throw error;
      return { ...row, ...address, ...UNREADABLE };
    }
  }

  requireReadable(address: Address): void {
    this.#open(this.#row(address).sealed, address, 0);
  }

  /** The most recently used first. */
  list(userId: string, { kind, projectId, before, limit }: Selection): StoredConversation[] {
    return this.#databases
      .get(userId)
      .prepare<[object], string>(
        `SELECT id FROM conversations
         WHERE kind = @kind AND (@projectId IS NULL OR project_id = @projectId) AND (updated_at, id) < (@at, @id)
         ORDER BY updated_at DESC, id DESC LIMIT @limit`,
      )
      .pluck()
      .all({ kind, projectId: projectId ?? null, at: before?.updated_at ?? '~', id: before?.id ?? '', limit })
      .map((id) => this.get({ id, user_id: userId }));
  }

  /** The ids of all but the most recently used. */
  beyondNewest(userId: string, kind: StoredConversation['kind'], count: number): string[] {
    return this.#databases
      .get(userId)
      .prepare<[string, number], string>(
        'SELECT id FROM conversations WHERE kind = ? ORDER BY updated_at DESC LIMIT -1 OFFSET ?',
      )
      .pluck()
      .all(kind, count);
  }

  /** Many writes for the price of one. */
  atomically(userId: string, work: () => void): void {
    this.#databases.get(userId).transaction(work)();
  }

  update(address: Address, change: Partial<Particulars>): StoredConversation {
    const particulars = { ...this.#open<Particulars>(this.#row(address).sealed, address, 0), ...change };
    this.#databases
      .get(address.user_id)
      .prepare('UPDATE conversations SET sealed = ? WHERE id = ?')
      .run(this.#seal(particulars, address, 0), address.id);
    return this.get(address);
  }

  /** Makes it an ordinary chat. */
  adopt({ id, user_id }: Address): void {
    this.#databases.get(user_id).prepare("UPDATE conversations SET kind = 'chat' WHERE id = ?").run(id);
  }

  delete({ id, user_id }: Address): void {
    this.#databases.get(user_id).prepare('DELETE FROM conversations WHERE id = ?').run(id);
    this.#onDelete({ id, user_id });
  }

  append(address: Address, entry: Entry, contextAfter?: number): void {
    const sealed = this.#seal(entry, address, entry.seq);
    const db = this.#databases.get(address.user_id);
    db.transaction(() => {
      db.prepare('INSERT INTO messages VALUES (?, ?, ?)').run(address.id, entry.seq, sealed);
      db.prepare(
        'UPDATE conversations SET updated_at = ?, context_after = ifnull(?, context_after) WHERE id = ?',
      ).run(entry.at, contextAfter, address.id);
    })();
  }

  /** In order, or with `newestFirst` backwards. One at a time, since each may hold a picture. */
  *entries(
    address: Address,
    range: { after?: number; before?: number; newestFirst?: boolean },
  ): Generator<Entry> {
    const { after = 0, before = Infinity, newestFirst } = range;
    const last = Math.min(before - 1, this.lastSeq(address));
    for (let step = 0; step < last - after; step++) {
      const seq = newestFirst ? last - step : after + 1 + step;
      const sealed = this.#databases
        .get(address.user_id)
        .prepare<[string, number], string>(
          'SELECT sealed FROM messages WHERE conversation_id = ? AND seq = ?',
        )
        .pluck()
        .get(address.id, seq);
      if (sealed) yield this.#open<Entry>(sealed, address, seq);
    }
  }

  lastSeq({ id, user_id }: Address): number {
    const query = this.#databases
      .get(user_id)
      .prepare('SELECT max(seq) FROM messages WHERE conversation_id = ?');
    return Number(query.pluck().get(id));
  }

  #row({ id, user_id }: Address): Row {
    const row = this.#databases
      .get(user_id)
      .prepare<[string], Row>('SELECT * FROM conversations WHERE id = ?')
      .get(id);
    if (!row)
      throw new BerthError('not_found', 'You have no such conversation. GET /v1/conversations lists yours.');
    return row;
  }

  /** The conversation's own particulars count as its message 0. */
  #seal(value: object, { id, user_id }: Address, seq: number): string {
    return this.#sealer.seal(JSON.stringify(value), ['messages', user_id, id, String(seq)]);
  }

  #open<Value>(sealed: string, { id, user_id }: Address, seq: number): Value {
    try {
      return JSON.parse(String(this.#sealer.open(sealed, ['messages', user_id, id, String(seq)])));
    } catch (cause) {
      throw new BerthError(
        'verification_failed',
        'This conversation cannot be read: it is damaged, or its master key was lost. Start another, or delete it.',
        { cause },
      );
    }
  }
}
