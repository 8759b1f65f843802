import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import type { Role } from '../core/roles.ts';
import { DAY_MS, timestamp } from '../core/time.ts';
import { DEFAULT_GROUP } from '../policy/group.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import type { Accounts } from './accounts.ts';
import { hashPassword } from './passwords.ts';
import type { SignIns } from './sign-ins.ts';
import { BY_HASH, findByToken, type Hashed, hashOf, newToken } from './tokens.ts';
import { doneBy } from './trail.ts';
import type { Users } from './users.ts';

export interface Invite {
  id: string;
  role: Role;
  group: string;
  note: string | null;
  created_at: string;
  expires_at: string;
}

export interface NewInvite {
  role?: Role;
  group?: string;
  /** For the admin's own list: whom it is meant for. */
  note?: string;
}

interface Parts {
  db: Database;
  users: Users;
  groups: Groups;
  accounts: Accounts;
  signIns: SignIns;
  audit: Audit;
  baseUrl(): string;
}

const COLUMNS = 'id, role, security_group AS "group", note, created_at, expires_at';
/** An invite is worth only as much as the admin who made it. */
const LIVE = `expires_at > ? AND (made_by IS NULL OR made_by IN (SELECT id FROM users WHERE role = 'admin' AND active))`;

/** One-time links that make an account. The token is in the fragment, which no log or Referer header gets. */
export class Invites {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Replaces the last one. There is none while an admin can sign in. */
  firstRunLink(): string | undefined {
    this.#parts.db.prepare('DELETE FROM invites WHERE first_run').run();
    return this.hasAdmin() ? undefined : this.#insert({ role: 'admin' }, undefined).link;
  }

  create(caller: Principal, request: NewInvite): Invite & { link: string } {
    const { db, groups, audit } = this.#parts;
    if (request.group !== undefined) groups.get(request.group);
    db.prepare(`DELETE FROM invites WHERE NOT (${LIVE})`).run(timestamp());
    if (this.list().length >= LIMITS.openInvites) {
      throw new BerthError('conflict', `${LIMITS.openInvites} invites are open. Revoke one first.`);
    }
    const made = this.#insert(request, caller);
    audit.record(
      'security.invite_created',
      doneBy(caller, undefined, { id: made.id, role: made.role, group: made.group }),
    );
    return made;
  }

  list(): Invite[] {
    return this.#parts.db
      .prepare<[string], Invite>(
        `SELECT ${COLUMNS} FROM invites WHERE NOT first_run AND ${LIVE} ORDER BY rowid`,
      )
      .all(timestamp());
  }

  revoke(caller: Principal, id: string): void {
    if (!this.#delete(id)) {
      throw new BerthError('not_found', 'There is no such invite. `berth invite list` shows the ids.');
    }
    this.#parts.audit.record('security.invite_revoked', doneBy(caller, undefined, { id }));
  }

  get(token: string): Invite {
    const query = this.#parts.db.prepare<[Buffer, string], Hashed<Invite & { firstRun: number }>>(
      `SELECT hash, first_run AS firstRun, ${COLUMNS} FROM invites WHERE ${BY_HASH} AND ${LIVE}`,
    );
    const found = findByToken(token, (start) => query.all(start, timestamp()));
    if (found && !(found.firstRun && this.hasAdmin())) return found;
    throw new BerthError(
      'not_found',
      'This link has been used, has expired or is not whole. An admin can make a new one, as can `berth invite add` on the box.',
    );
  }

  /** A refusal, such as of a name that is taken, leaves the link as good as it was. */
  async accept(token: string, username: string, password: string): Promise<User> {
    const { db, accounts, audit } = this.#parts;
    this.get(token);
    const passwordHash = await hashPassword(password);
    return db.transaction(() => {
      const { id, role, group } = this.get(token);
      this.#delete(id);
      const user = accounts.create({ username, role, group, passwordHash });
      audit.record('security.invite_accepted', { actor: user, details: { id } });
      return user;
    })();
  }

  #insert(
    { role = 'operator', group = DEFAULT_GROUP, note }: NewInvite,
    maker: Principal | undefined,
  ): Invite & { link: string } {
    const token = newToken();
    const expires_at = timestamp((maker ? LIMITS.inviteDays : LIMITS.firstRunDays) * DAY_MS);
    const invite = { id: newId(), role, group, note: note ?? null, created_at: timestamp(), expires_at };
    this.#parts.db
      .prepare(
        'INSERT INTO invites VALUES (@id, @hash, @firstRun, @role, @group, @note, @madeBy, @created_at, @expires_at)',
      )
      .run({ ...invite, hash: hashOf(token), firstRun: Number(!maker), madeBy: maker?.user?.id ?? null });
    return { ...invite, link: `${this.#parts.baseUrl()}/${maker ? 'invite' : 'setup'}#${token}` };
  }

  #delete(id: string): boolean {
    return this.#parts.db.prepare('DELETE FROM invites WHERE id = ?').run(id).changes > 0;
  }

  hasAdmin(): boolean {
    return this.#parts.users.activeAdmins().some(({ id }) => this.#parts.signIns.canSignIn(id));
  }
}
