import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Pending } from '../sharing/access-changes.ts';
import type { Database } from '../store/database.ts';
import type { Accounts } from './accounts.ts';
import { isUnfilled } from './app-identity.ts';
import type { AppUsers } from './app-users.ts';
import { type Apps, requireAppGroup } from './apps.ts';
import type { Users } from './users.ts';
import type { Sender, Writers } from './writers.ts';

export interface GroupChat {
  app: string;
  /** The app's own id. */
  id: string;
  user: User;
  writers: Sender[];
}

interface Parts {
  db: Database;
  users: Users;
  groups: Groups;
  apps: Apps;
  appUsers: AppUsers;
  accounts: Accounts;
  writers: Writers;
  maxPerApp: number;
}

/** Each group chat of each bridge is an account, so its home, computer and rules are apart from every person's. */
export class GroupAccounts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  find(app: string, id: string): { user: User } | undefined {
    if (id.length > LIMITS.appUserIdLength || isUnfilled(id)) {
      throw new BerthError(
        'invalid_input',
        `A group chat's id is the bridge's own, such as group:telegram:-1001234567, of 1 to ${LIMITS.appUserIdLength} characters and no placeholder.`,
      );
    }
    const userId = this.#parts.db
      .prepare<[string, string], string>('SELECT id FROM users WHERE made_by_app = ? AND group_chat = ?')
      .pluck()
      .get(app, id);
    const user = this.#parts.users.byId(userId ?? '');
    return user && { user };
  }

  list(app: string): GroupChat[] {
    return this.#parts.users
      .ofApp(app)
      .flatMap((user) => (user.group_chat === undefined ? [] : this.#show(app, user.group_chat, user)));
  }

  newcomer(app: string): User {
    return this.#parts.appUsers.newcomer(app);
  }

  /** With the app's role and security group, but not its folders: anybody may join a group chat. */
  create(app: string, { id }: { id: string }, caller: Principal): User {
    const { groups, accounts, maxPerApp } = this.#parts;
    const most = Math.min(maxPerApp, LIMITS.groupChatsPerApp);
    if (this.list(app).length >= most)
      throw new BerthError(
        'forbidden',
        `This app has its ${most} group chats. Delete one that is no longer used.`,
      );
    const { role, group } = this.newcomer(app);
    requireAppGroup(groups, group);
    return accounts.create(
      { username: `group-${newId(8)}`, role, group, madeByApp: app, groupChat: id },
      caller,
    );
  }

  /** It makes the account if need be, so that a bridge can name the writers before anybody speaks. */
  setWriters(caller: Principal, app: string, id: string, writers: Sender[]): GroupChat {
    const user = this.find(app, id)?.user ?? this.create(app, { id }, caller);
    this.#parts.writers.set(caller, user, writers);
    return this.#show(app, id, user);
  }

  delete(caller: Principal, app: string, id: string): Promise<{ pending: Pending[] }> {
    const found = this.find(app, id);
    if (!found)
      throw new BerthError(
        'not_found',
        `${app} has no group chat with this id. GET /v1/group-chats lists them.`,
      );
    return this.#parts.accounts.delete(found.user.username, caller);
  }

  #show(app: string, id: string, user: User): GroupChat {
    return { app, id, user, writers: this.#parts.writers.of(user) };
  }
}
