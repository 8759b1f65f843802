import { BerthError } from '../core/errors.ts';
import { BUILTIN_GROUPS, type Group } from '../policy/group.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { AccessChanges, Pending } from '../sharing/access-changes.ts';
import { asAffected } from '../sharing/parts.ts';
import type { Audit } from '../store/audit.ts';
import type { Users } from './users.ts';

export type GroupWithMembers = Group & { members: string[] };

interface Parts {
  groups: Groups;
  users: Users;
  changes: AccessChanges;
  audit: Audit;
  onNewRules(userId: string): void;
}

/** Changes security groups, and with them what their members can reach. */
export class GroupChanges {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(): GroupWithMembers[] {
    const { groups } = this.#parts;
    return groups.names().map((name) => this.#withMembers(groups.of({ group: name })));
  }

  get(name: string): GroupWithMembers {
    return this.#withMembers(this.#parts.groups.get(name));
  }

  async put(caller: Principal, group: Group): Promise<GroupWithMembers & { pending: Pending[] }> {
    const { groups, users } = this.#parts;
    for (const name of group.approvers) if (name !== '@self' && name !== '@admin') users.get(name);
    const pending = await this.#commit(caller, 'changed', group.name, () => groups.save(group));
    return { ...this.get(group.name), pending };
  }

  /** A builtin group goes back to what it was shipped as. */
  async delete(caller: Principal, name: string): Promise<{ pending: Pending[] }> {
    const { members } = this.get(name);
    if (members.length > 0 && !Object.hasOwn(BUILTIN_GROUPS, name)) {
      throw new BerthError(
        'conflict',
        `Move its members to another group first: ${members.slice(0, 20).join(', ')}.`,
      );
    }
    const { users } = this.#parts;
    const allowed = users.list().filter(({ id }) => users.allowedGroups(id).includes(name));
    if (allowed.length > 0 && !Object.hasOwn(BUILTIN_GROUPS, name)) {
      const names = allowed.slice(0, 20).map(({ username }) => username);
      throw new BerthError(
        'conflict',
        `These people may switch to it: ${names.join(', ')}. Take it off their lists first, with \`berth group allow\`.`,
      );
    }
    return { pending: await this.#commit(caller, 'deleted', name, () => this.#parts.groups.delete(name)) };
  }

  #commit(caller: Principal, verb: string, name: string, change: () => void): Promise<Pending[]> {
    const { changes, audit, onNewRules } = this.#parts;
    const members = this.#members(name);
    return changes.commit(members.map(asAffected), () => {
      change();
      for (const { id } of members) onNewRules(id);
      audit.record(`security.group_${verb}`, { actor: caller.user, details: { group: name } });
    });
  }

  #withMembers(group: Group): GroupWithMembers {
    return { ...group, members: this.#members(group.name).map(({ username }) => username) };
  }

  #members(name: string): User[] {
    return this.#parts.users.list().filter(({ group }) => group === name);
  }
}
