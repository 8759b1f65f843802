import { hash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { BerthError, hasCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import type { Origin, Surface } from './origin.ts';
import type { User } from './principal.ts';

export interface Call {
  user: User;
  origin: Origin;
  tool: string;
  arguments: unknown;
}

/** All that an approver is shown. */
export interface Request {
  tool: string;
  arguments: unknown;
  /** The paths, with links followed. */
  targets: string[];
  reasons: string[];
  surface: Surface;
  agent: string;
}

export interface StoredApproval extends Request {
  id: string;
  user_id: string;
  state: 'pending' | 'approved' | 'denied' | 'used' | 'expired';
  decided_by: string | null;
  created_at: string;
  expires_at: string;
  link: string;
}

type Row = Omit<StoredApproval, keyof Request | 'link'> & { request: string };

const SELECT = 'SELECT id, user_id, state, decided_by, created_at, expires_at, request FROM approvals';
const EXPIRY_POLL_MS = 30_000;
const OPEN = "state != 'used' AND expires_at > ?";

/** The table of approvals. Who may decide one is in deciders.ts. */
export class Approvals {
  readonly #db: Database;
  readonly #audit: Audit;
  readonly #baseUrl: () => string;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(db: Database, audit: Audit, baseUrl: () => string) {
    this.#db = db;
    this.#audit = audit;
    this.#baseUrl = baseUrl;
  }

  /** Uses up the approval of this very call and gives its targets, or else asks for one and throws. */
  use(call: Call, need: Pick<Request, 'targets' | 'reasons'>): string[] {
    const { user, tool, origin } = call;
    const text = JSON.stringify([tool, origin.surface, origin.agent, call.arguments], sortedKeys);
    if (Buffer.byteLength(text) > LIMITS.approvalBytes) {
      const limit = `${LIMITS.approvalBytes / MIB} MiB`;
      throw new BerthError(
        'too_large',
        `This needs approval, and nobody can review over ${limit}. Do it in parts.`,
      );
    }
    const callHash = hash('sha256', text);
    const known = this.#select("user_id = ? AND call_hash = ? AND state != 'used'", user.id, callHash).find(
      ({ state, targets }) => state !== 'expired' && need.targets.every((target) => targets.includes(target)),
    );
    if (known?.state === 'approved') {
      this.#db.prepare("UPDATE approvals SET state = 'used' WHERE id = ?").run(known.id);
      this.#audit.record('security.approval_used', { actor: user, details: { approval: known.id, tool } });
      return known.targets;
    }
    if (known?.state === 'denied') {
      throw new BerthError('forbidden', 'The approver refused this. Do not ask again; tell the user.', {
        details: { approval_id: known.id },
      });
    }
    const { id, link, expires_at, reasons } = known ?? this.#ask(call, callHash, need);
    throw new BerthError(
      'approval_required',
      `This needs approval (${reasons.join('; ')}). Give the user this link, and repeat the same call once it is approved: ${link}`,
      { details: { approval_id: id, link, expires_at } },
    );
  }

  find(id: string): StoredApproval | undefined {
    return this.#select('id = ?', id)[0];
  }

  /** Newest first. They are read one at a time, since each may be large. */
  *pending(among: (userId: string) => boolean): Generator<StoredApproval> {
    const open = this.#db
      .prepare<[string], Pick<Row, 'id' | 'user_id'>>(
        "SELECT id, user_id FROM approvals WHERE state = 'pending' AND expires_at > ? ORDER BY rowid DESC",
      )
      .all(new Date().toISOString());
    for (const { id, user_id } of open) if (among(user_id)) yield* this.#select('id = ?', id);
  }

  decide(id: string, state: 'approved' | 'denied', by: string): void {
    this.#db.prepare('UPDATE approvals SET state = ?, decided_by = ? WHERE id = ?').run(state, by, id);
    this.#changes.emit('change');
  }

  /** Waits until it is no longer pending, and gives undefined if it is withdrawn. A cancelled wait withdraws it. */
  async outcome(id: string, signal: AbortSignal): Promise<StoredApproval['state'] | undefined> {
    // By the wall clock, which one long timer would not follow through a suspend.
    const clock = setInterval(() => this.#changes.emit('change'), EXPIRY_POLL_MS).unref();
    try {
      while (this.find(id)?.state === 'pending') await once(this.#changes, 'change', { signal });
      return this.find(id)?.state;
    } catch (error) {
      if (hasCode(signal.reason, 'cancelled'))
        this.#db.prepare("DELETE FROM approvals WHERE id = ? AND state = 'pending'").run(id);
      throw error;
    } finally {
      clearInterval(clock);
    }
  }

  /** For a change of group, since these were asked and granted under other rules. */
  withdraw(userId: string): void {
    this.#db.prepare('DELETE FROM approvals WHERE user_id = ?').run(userId);
    this.#changes.emit('change');
  }

  /** For an agent whose work has ended with nobody left to make its calls. */
  withdrawPending(userId: string, agent: string): void {
    this.#db
      .prepare("DELETE FROM approvals WHERE user_id = ? AND state = 'pending' AND request ->> 'agent' = ?")
      .run(userId, agent);
  }

  /** They hold what people wrote, so they go soon after they have expired. */
  prune(): void {
    const oldest = new Date(Date.now() - LIMITS.approvalMinutes * 60_000).toISOString();
    this.#db.prepare('DELETE FROM approvals WHERE expires_at < ?').run(oldest);
  }

  #ask(
    { user, tool, origin, arguments: input }: Call,
    callHash: string,
    need: Pick<Request, 'targets' | 'reasons'>,
  ) {
    const now = new Date();
    this.#makeRoom(user.id, now.toISOString());
    const id = newId();
    const request: Request = {
      tool,
      arguments: input,
      ...need,
      surface: origin.surface,
      agent: origin.agent,
    };
    const expires_at = new Date(now.getTime() + LIMITS.approvalMinutes * 60_000).toISOString();
    this.#db
      .prepare("INSERT INTO approvals VALUES (?, ?, ?, 'pending', ?, NULL, ?, ?)")
      .run(id, user.id, callHash, JSON.stringify(request), now.toISOString(), expires_at);
    this.#audit.record('security.approval_requested', { actor: user, details: { approval: id, tool } });
    return { id, link: this.#link(id), expires_at, reasons: need.reasons };
  }

  /** A refused one keeps its place, or an agent could pester its approver with variations without end. */
  #makeRoom(userId: string, now: string): void {
    const most = LIMITS.pendingApprovals;
    const open = this.#db
      .prepare(`SELECT count(*) FROM approvals WHERE user_id = ? AND ${OPEN}`)
      .pluck()
      .get(userId, now);
    if (Number(open) >= most) {
      throw new BerthError(
        'rate_limited',
        `${most} approvals of the last hour are waiting, refused or unused. Repeat the calls that are approved, or try later.`,
      );
    }
    this.#db
      .prepare(
        `DELETE FROM approvals WHERE id IN
           (SELECT id FROM approvals WHERE user_id = ? AND NOT (${OPEN}) ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
      )
      .run(userId, now, most);
  }

  #select(where: string, ...values: string[]): StoredApproval[] {
    const now = new Date().toISOString();
    return this.#db
      .prepare<string[], Row>(`${SELECT} WHERE ${where}`)
      .all(...values)
      .map(({ request, ...row }) => ({
        ...row,
        ...JSON.parse(request),
        state: row.expires_at <= now && row.state !== 'used' ? 'expired' : row.state,
        link: this.#link(row.id),
      }));
  }

  #link(id: string): string {
    return `${this.#baseUrl()}/approvals/${id}`;
  }
}

/** So that a call is the same whatever the order of its keys. */
function sortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
