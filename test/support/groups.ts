import type { GroupDefinition } from '../../src/policy/group.ts';
import type { Berth, Member } from './berth.ts';

/** A new user in a new group that has their name. */
export async function memberOf(berth: Berth, definition: GroupDefinition): Promise<Member> {
  const member = await berth.addUser();
  await berth.admin.groups.set(member.name, definition);
  await berth.admin.users.update(member.name, { group: member.name });
  return member;
}
