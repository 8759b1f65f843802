import type { DataFolder } from '../core/data-folder.ts';
import { BerthError } from '../core/errors.ts';
import type { Owner } from '../core/owner.ts';
import { makeUserFolders } from '../files/mount-points.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { AccessChanges, Pending } from '../sharing/access-changes.ts';
import { asAffected } from '../sharing/parts.ts';
import type { Projects } from '../sharing/projects.ts';
import { SHARED_MEMORY_ID, type Space, type Spaces } from '../sharing/spaces.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import type { Discards } from '../store/discards.ts';
import type { Keys } from './keys.ts';
import type { SignIns } from './sign-ins.ts';
import { doneBy } from './trail.ts';
import type { NewAccount, Users } from './users.ts';

export type UserChange = Partial<Pick<User, 'username' | 'role' | 'group' | 'active'>> & {
  /** Left out beside a `group`, it is emptied, so that an assignment leaves no way back. */
  allowed_groups?: string[];
};

export type UserWithGroups = User & { allowed_groups: string[] };

interface Parts {
  db: Database;
  data: DataFolder;
  owner: Owner;
  users: Users;
  keys: Keys;
  signIns: SignIns;
  audit: Audit;
  groups: Groups;
  runtime: Runtime;
  spaces: Spaces;
  projects: Projects;
  changes: AccessChanges;
  discards: Discards;
  onNewRules(userId: string): void;
  /** Lets go of the user's own database, before their folder moves. */
  release(userId: string): void;
}

/** The life of an account: its row, its home and its computer. */
export class Accounts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns at once. The computer is made in the background, and a first command waits for it. */
  create(account: NewAccount, caller?: Principal): User {
    const { db, data, owner, users, groups, spaces, runtime } = this.#parts;
    if (account.group !== undefined) groups.get(account.group);
    const user = db.transaction(() => {
      const made = users.insert(account);
      if (!account.madeByApp) spaces.setMember(SHARED_MEMORY_ID, made.id, 'write');
      for (const { id, access } of account.folders ?? []) spaces.setMember(id, made.id, access);
      makeUserFolders(data, made.id, owner);
      return made;
    })();
    const details = {
      role: user.role,
      group: user.group,
      app: account.madeByApp,
      with_password: Boolean(account.passwordHash),
    };
    this.#parts.audit.record('security.user_created', doneBy(caller, user, details));
    void runtime.computer(user.id).upkeep.heal();
    return user;
  }

  get(username: string): UserWithGroups {
    const user = this.#parts.users.get(username);
    return { ...user, allowed_groups: this.#parts.users.allowedGroups(user.id) };
  }

  async update(
    username: string,
    change: UserChange,
    caller: Principal,
  ): Promise<UserWithGroups & { pending: Pending[] }> {
    const { users, keys, signIns, audit, groups, runtime, projects, changes } = this.#parts;
    if (change.group !== undefined) groups.get(change.group);
    if (change.role === 'admin') users.person(username);
    const before = this.get(username);
    const allowed = change.allowed_groups ?? (change.group === undefined ? before.allowed_groups : []);
    const after = { ...before, ...change, allowed_groups: [...new Set(allowed)].sort() };
    if (change.allowed_groups) this.#checkAllowed(after);
    if (after.role !== 'admin' || !after.active) this.#keepLastAdmin(before);
    const pending = await changes.commit([...projects.collaborators(after.id), asAffected(after)], () => {
      users.update(after);
      users.setAllowedGroups(after.id, after.allowed_groups);
      if (before.username !== after.username) groups.replaceApprover(before.username, after.username);
      if (before.group !== after.group) this.#parts.onNewRules(after.id);
      if (before.role === 'admin' && after.role !== 'admin') keys.dropAdminScopes(after.id);
      if (!after.active) signIns.endAll(after.id);
      audit.record('security.user_changed', doneBy(caller, after, differences(before, after)));
    });
    if (after.active && !before.active) void runtime.computer(after.id).upkeep.heal();
    return { ...after, pending };
  }

  async delete(username: string, caller: Principal): Promise<{ pending: Pending[] }> {
    const { users, audit, groups, projects, changes, discards, release } = this.#parts;
    const user = users.get(username);
    this.#keepLastAdmin(user);
    let abandoned: Space[] = [];
    const pending = await changes.commit([asAffected(user), ...projects.collaborators(user.id)], () => {
      abandoned = projects.bequeath(user.id);
      users.delete(user.id);
      groups.replaceApprover(user.username);
      discards.mark('user', { id: user.id, name: user.username });
      audit.record('security.user_deleted', doneBy(caller, user));
    });
    release(user.id);
    discards.finish([user, ...abandoned].map(({ id }) => id));
    return { pending };
  }

  /** Adding their own group unasked would keep the very one that an admin means to take away. */
  #checkAllowed({ username, group, allowed_groups }: UserWithGroups): void {
    for (const name of allowed_groups) this.#parts.groups.get(name);
    if (allowed_groups.length === 0 || allowed_groups.includes(group)) return;
    throw new BerthError(
      'invalid_input',
      `${username} is in the group ${group}. Allow that one too, or assign them one of these.`,
    );
  }

  /** No await may come between this and the change, or two admins could remove each other. */
  #keepLastAdmin({ id, username }: User): void {
    const admins = this.#parts.users.activeAdmins();
    if (admins.length === 1 && admins[0]?.id === id) {
      throw new BerthError('conflict', `${username} is the last admin. Make somebody else an admin first.`);
    }
  }
}

function differences(before: UserWithGroups, after: UserWithGroups): Record<string, string> {
  const changed = (['username', 'role', 'group', 'active', 'allowed_groups'] as const).filter(
    (field) => String(before[field]) !== String(after[field]),
  );
  return Object.fromEntries(changed.map((field) => [field, `${before[field]} → ${after[field]}`]));
}
