import type { DataFolder } from '../core/data-folder.ts';
import { makeOwnedFolder, type Owner } from '../core/owner.ts';
import type { Role } from '../core/roles.ts';
import type { User } from '../policy/principal.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Database } from '../store/database.ts';
import { discard } from '../store/discard.ts';
import type { Keys } from './keys.ts';
import type { Users } from './users.ts';

export interface Pending {
  user: string;
  reason: string;
}

export type UserChange = Partial<Pick<User, 'username' | 'role' | 'active'>>;

interface Parts {
  db: Database;
  data: DataFolder;
  owner: Owner;
  users: Users;
  keys: Keys;
  runtime: Runtime;
}

/** The life of an account: its row, its home and its computer. */
export class Accounts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns at once. The computer is made in the background, and a first command waits for it. */
  create(username: string, role: Role, passwordHash?: string): User {
    const { db, data, owner, users, runtime } = this.#parts;
    const user = db.transaction(() => {
      const made = users.insert(username, role, passwordHash);
      makeOwnedFolder(data.home(made.id), owner);
      return made;
    })();
    void runtime.computer(user.id).heal();
    return user;
  }

  async update(username: string, change: UserChange): Promise<User & { pending: Pending[] }> {
    const { db, users, keys, runtime } = this.#parts;
    const before = users.get(username);
    const after = { ...before, ...change };
    db.transaction(() => {
      users.update(after);
      if (before.role === 'admin' && after.role !== 'admin') keys.dropAdminScopes(after.id);
    })();

    if (!after.active || after.role === 'viewer') return { ...after, pending: await this.#revoke(after) };
    void runtime.computer(after.id).heal();
    return { ...after, pending: [] };
  }

  async delete(username: string): Promise<{ pending: Pending[] }> {
    const { data, users } = this.#parts;
    const user = users.get(username);
    users.delete(user.id);
    const pending = await this.#revoke(user);
    discard(data, data.user(user.id), { kind: 'user', name: user.username });
    return { pending };
  }

  async #revoke(user: User): Promise<Pending[]> {
    const reason = await this.#parts.runtime.computer(user.id).revoke();
    return reason ? [{ user: user.username, reason }] : [];
  }
}
