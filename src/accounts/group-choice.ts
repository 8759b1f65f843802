import { BerthError } from '../core/errors.ts';
import { userOf } from '../policy/capabilities.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Accounts } from './accounts.ts';
import type { Users } from './users.ts';

export interface AllowedGroup {
  name: string;
  description: string;
}

interface Parts {
  users: Users;
  groups: Groups;
  accounts: Accounts;
}

/** A member's own choice among the security groups that an admin allows them. */
export class GroupChoice {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  of(user: User): AllowedGroup[] {
    const { users, groups } = this.#parts;
    return users
      .allowedGroups(user.id)
      .map((name) => ({ name, description: groups.of({ group: name }).description }));
  }

  /** No await may come before the update, or it could undo an admin's assignment. */
  switch(caller: Principal, group: string): ReturnType<Accounts['update']> {
    const { users, accounts } = this.#parts;
    const user = userOf(caller);
    const allowed_groups = users.allowedGroups(user.id);
    if (group !== user.group && !allowed_groups.includes(group)) {
      const choice =
        allowed_groups.length > 0 ? `Yours are ${allowed_groups.join(', ')}` : 'You have no choice of groups';
      throw new BerthError(
        'forbidden',
        `You may not switch to ${group}. ${choice}; an admin can change that with \`berth group allow\`.`,
        { details: { capability: 'group.switch' } },
      );
    }
    return accounts.update(user.username, { group, allowed_groups }, caller);
  }
}
