import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { SCOPES, type Scope } from '../core/roles.ts';
import { timestamp } from '../core/time.ts';
import { authorize, can } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import { type Audit, EVERYBODY } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { BY_HASH, findByToken, type Hashed, hashOf, newToken } from './tokens.ts';
import { doneBy } from './trail.ts';
import type { Users } from './users.ts';

export interface ApiKey {
  id: string;
  name: string;
  user: string | null;
  scopes: Scope[];
  app: string;
  /** A username, or in brackets the name of a key that has no owner. */
  made_by: string;
  created_at: string;
  expires_at: string | null;
}

export interface NewKey {
  name: string;
  /** Null for a key that is nobody's, which is the default if it has no scopes but act_for_users and metrics. */
  user?: string | null;
  scopes?: Scope[];
  app?: string;
  expires_at?: string;
}

/** What a key stands for. */
export interface Grant {
  id: string;
  userId: string | null;
  scopes: readonly Scope[];
  app: string;
  expiresAt: string | null;
  onBox?: boolean;
}

type Stored<T> = Omit<T, 'scopes'> & { scopes: string };

const GRANT = 'id, user_id AS userId, scopes, app, expires_at AS expiresAt';

export function generateKey(): string {
  return `berth_${newToken()}`;
}

/** Only a key's hash is stored. */
export class Keys {
  readonly #db: Database;
  readonly #users: Users;
  readonly #audit: Audit;
  readonly #byHash;
  readonly #byId;
  readonly #boxKeys: Hashed<Grant>[] = [];

  constructor(db: Database, users: Users, audit: Audit) {
    this.#db = db;
    this.#users = users;
    this.#audit = audit;
    this.#byHash = db.prepare<[Buffer], Hashed<Stored<Grant>>>(
      `SELECT hash, ${GRANT} FROM api_keys WHERE ${BY_HASH}`,
    );
    this.#byId = db.prepare<[string], Stored<Grant>>(`SELECT ${GRANT} FROM api_keys WHERE id = ?`);
  }

  /** A key with every scope, valid until the daemon stops: removing it at its source revokes it. */
  trust(key: string, app: 'cli' | 'bootstrap'): void {
    const grant = { id: app, userId: null, scopes: SCOPES, app, expiresAt: null, onBox: app === 'cli' };
    this.#boxKeys.push({ ...grant, hash: hashOf(key) });
  }

  lookUp(key: string): Grant | undefined {
    return findByToken<Grant>(key, (start) => [...this.#byHash.all(start).map(withScopes), ...this.#boxKeys]);
  }

  /** For a caller who has shown the key already. */
  byId(id: string): Grant | undefined {
    const row = this.#byId.get(id);
    return row ? withScopes(row) : this.#boxKeys.find((key) => key.id === id);
  }

  create(
    caller: Principal,
    { name, user, scopes = [], app = name, expires_at }: NewKey,
  ): ApiKey & { key: string } {
    const forSelf = user === undefined || (user !== null && user.toLowerCase() === caller.user?.username);
    if (!forSelf || scopes.some((scope) => scope !== 'approve' || !caller.scopes.includes(scope))) {
      authorize(caller, 'admin');
    }
    // It would outlast its maker's demotion.
    const isOwnerless = scopes.every((scope) => scope === 'act_for_users' || scope === 'metrics');
    if (user === null && !isOwnerless)
      throw new BerthError('invalid_input', 'With user null, the only scopes are act_for_users and metrics.');
    // An app's key that was its maker's would give the app their home as well.
    const isAnApps = user === null || (user === undefined && scopes.length > 0 && isOwnerless);
    const owner = isAnApps ? undefined : forSelf ? caller.user : this.#users.person(user);
    this.#checkOwner(owner, scopes);

    const key = generateKey();
    const made: ApiKey = {
      id: newId(),
      name,
      user: owner?.username ?? null,
      scopes: [...new Set(scopes)],
      app,
      made_by: caller.user?.username ?? `(${this.#nameOf(caller.credential?.id)})`,
      created_at: timestamp(),
      expires_at: expiryOf(caller, expires_at),
    };
    this.#db.transaction(() => {
      this.#db
        .prepare(
          'INSERT INTO api_keys VALUES (@id, @hash, @name, @userId, @scopes, @app, @made_by, @created_at, @expires_at)',
        )
        .run({ ...made, hash: hashOf(key), userId: owner?.id ?? null, scopes: JSON.stringify(made.scopes) });
      this.#record('security.key_created', caller, made);
    })();
    return { ...made, key };
  }

  /** An admin sees every key, and anybody else their own. */
  list(caller: Principal): ApiKey[] {
    return this.#select('? OR k.user_id = ?', Number(can(caller, 'admin')), caller.user?.id);
  }

  /** Every key that can open this person's namespace. `box_keys` are the two that are not stored. */
  reaching({ id }: User): { keys: ApiKey[]; box_keys: string[] } {
    const keys = this.#select(
      `(k.expires_at IS NULL OR k.expires_at > ?) AND (k.user_id = ? OR k.scopes LIKE '%"act_for_any_user"%'
        OR (k.scopes LIKE '%"act_for_users"%' AND k.app IN (SELECT app FROM app_reach WHERE user_id = ?)))`,
      timestamp(),
      id,
      id,
    );
    return { keys, box_keys: this.#boxKeys.map((key) => key.id) };
  }

  revoke(caller: Principal, id: string): void {
    const [key] = this.#select(
      'k.id = ? AND (? OR k.user_id = ?)',
      id,
      Number(can(caller, 'admin')),
      caller.user?.id,
    );
    if (!key) throw new BerthError('not_found', 'There is no such key. `berth key list` shows the ids.');
    this.#db.prepare('DELETE FROM api_keys WHERE id = ?').run(id);
    this.#db.transaction(() => this.#record('security.key_revoked', caller, key))();
  }

  /** For somebody who stops being an admin: their keys stay theirs, but no longer reach anybody else. */
  dropAdminScopes(userId: string): void {
    this.#db
      .prepare(
        `UPDATE api_keys SET scopes = iif(scopes LIKE '%"approve"%', '["approve"]', '[]') WHERE user_id = ?`,
      )
      .run(userId);
  }

  #select(where: string, ...values: unknown[]): ApiKey[] {
    return this.#db
      .prepare<unknown[], Stored<ApiKey>>(
        `SELECT k.id, k.name, u.username AS user, k.scopes, k.app, k.made_by, k.created_at, k.expires_at
         FROM api_keys k LEFT JOIN users u ON u.id = k.user_id WHERE ${where} ORDER BY k.rowid`,
      )
      .all(...values)
      .map(withScopes);
  }

  #nameOf(id: string | undefined): string | undefined {
    return this.#select('k.id = ?', id)[0]?.name ?? id;
  }

  /** Each person whom the key reaches can read the entry. */
  #record(
    event: `security.key_${string}`,
    caller: Principal,
    { id, name, user, scopes, app, expires_at }: ApiKey,
  ): void {
    const reached = scopes.includes('act_for_any_user')
      ? [EVERYBODY]
      : [this.#users.find(user ?? ''), ...(scopes.includes('act_for_users') ? this.#users.ofApp(app) : [])];
    const subjects = reached.filter((subject) => subject !== undefined);
    for (const subject of subjects.length > 0 ? subjects : [undefined]) {
      this.#audit.record(event, doneBy(caller, subject, { id, name, user, scopes, expires_at }));
    }
  }

  #checkOwner(owner: User | undefined, scopes: Scope[]): void {
    if (!owner && scopes.length === 0) {
      throw new BerthError('invalid_input', 'A key needs a user or a scope, or it could do nothing.');
    }
    if (owner && owner.role !== 'admin' && scopes.includes('admin')) {
      throw new BerthError(
        'invalid_input',
        `${owner.username} is not an admin, so cannot hold the admin scope.`,
      );
    }
    const held = this.#db.prepare('SELECT count(*) FROM api_keys WHERE user_id IS ?').pluck().get(owner?.id);
    if (Number(held) >= LIMITS.keysPerOwner) {
      throw new BerthError('conflict', `One owner may have ${LIMITS.keysPerOwner} keys. Revoke one first.`);
    }
  }
}

/** A key that expires cannot make one that outlives it. */
function expiryOf({ signedIn, credential }: Principal, asked: string | undefined): string | null {
  const latest = signedIn ? null : (credential?.expiresAt ?? null);
  if (asked === undefined) return latest;
  if (asked <= timestamp())
    throw new BerthError('invalid_input', 'expires_at: expected a time in the future');
  return latest !== null && latest < asked ? latest : asked;
}

function withScopes<Row extends { scopes: string }>(row: Row): Omit<Row, 'scopes'> & { scopes: Scope[] } {
  return { ...row, scopes: JSON.parse(row.scopes) };
}
