import { hash, randomBytes } from 'node:crypto';
import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { SCOPES, type Scope } from '../core/roles.ts';
import { authorize, can } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Database } from '../store/database.ts';
import type { Users } from './users.ts';

export interface ApiKey {
  id: string;
  name: string;
  user: string | null;
  scopes: Scope[];
  app: string;
  created_at: string;
}

export interface NewKey {
  name: string;
  user?: string;
  scopes?: Scope[];
  app?: string;
}

/** What a key stands for. */
export interface Grant {
  userId: string | null;
  scopes: readonly Scope[];
  app: string;
  onBox?: boolean;
}

type Stored<T> = Omit<T, 'scopes'> & { scopes: string };

export function generateKey(): string {
  return `berth_${randomBytes(16).toString('hex')}`;
}

/** Only a key's hash is stored. A key has 128 random bits, so a fast hash is enough. */
export class Keys {
  readonly #db: Database;
  readonly #users: Users;
  readonly #byHash;
  readonly #masterKeys = new Map<string, Grant>();

  constructor(db: Database, users: Users) {
    this.#db = db;
    this.#users = users;
    this.#byHash = db.prepare<[string], Stored<Grant>>(
      'SELECT user_id AS userId, scopes, app FROM api_keys WHERE hash = ?',
    );
  }

  /** A key with every scope, valid until the daemon stops: removing it at its source revokes it. */
  trust(key: string, app: 'cli' | 'bootstrap'): void {
    this.#masterKeys.set(hash('sha256', key), { userId: null, scopes: SCOPES, app, onBox: app === 'cli' });
  }

  lookUp(key: string): Grant | undefined {
    const hashed = hash('sha256', key);
    const row = this.#byHash.get(hashed);
    return row ? withScopes(row) : this.#masterKeys.get(hashed);
  }

  create(caller: Principal, { name, user, scopes = [], app = name }: NewKey): ApiKey & { key: string } {
    const forSelf = user === undefined || user.toLowerCase() === caller.user?.username;
    if (!forSelf || scopes.some((scope) => scope !== 'approve' || !caller.scopes.includes(scope))) {
      authorize(caller, 'admin');
    }
    const owner = forSelf ? caller.user : this.#users.get(user);
    this.#checkOwner(owner, scopes);

    const key = generateKey();
    const made: ApiKey = {
      id: newId(),
      name,
      user: owner?.username ?? null,
      scopes: [...new Set(scopes)],
      app,
      created_at: new Date().toISOString(),
    };
    this.#db
      .prepare(
        'INSERT INTO api_keys (id, hash, name, user_id, scopes, app, created_at) VALUES (?,?,?,?,?,?,?)',
      )
      .run(
        made.id,
        hash('sha256', key),
        name,
        owner?.id ?? null,
        JSON.stringify(made.scopes),
        app,
        made.created_at,
      );
    return { ...made, key };
  }

  /** An admin sees every key, and anybody else their own. */
  list(caller: Principal): ApiKey[] {
    return this.#db
      .prepare<[number, string | undefined], Stored<ApiKey>>(
        `SELECT k.id, k.name, u.username AS user, k.scopes, k.app, k.created_at
         FROM api_keys k LEFT JOIN users u ON u.id = k.user_id WHERE ? OR k.user_id = ? ORDER BY k.rowid`,
      )
      .all(Number(can(caller, 'admin')), caller.user?.id)
      .map(withScopes);
  }

  revoke(caller: Principal, id: string): void {
    const { changes } = this.#db
      .prepare('DELETE FROM api_keys WHERE id = ? AND (? OR user_id = ?)')
      .run(id, Number(can(caller, 'admin')), caller.user?.id);
    if (changes === 0)
      throw new BerthError('not_found', 'There is no such key. `berth key list` shows the ids.');
  }

  /** For somebody who stops being an admin: their keys stay theirs, but no longer reach anybody else. */
  dropAdminScopes(userId: string): void {
    this.#db
      .prepare(
        `UPDATE api_keys SET scopes = iif(scopes LIKE '%"approve"%', '["approve"]', '[]') WHERE user_id = ?`,
      )
      .run(userId);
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

function withScopes<Row extends { scopes: string }>(row: Row): Omit<Row, 'scopes'> & { scopes: Scope[] } {
  return { ...row, scopes: JSON.parse(row.scopes) };
}
