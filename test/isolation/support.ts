import { createClient } from '../../src/client/index.ts';
import { type Berth, Member } from '../support/berth.ts';

/** Makes or replaces a group, and gives the reply. */
export async function putGroup(berth: Berth, name: string, definition: object) {
  const body = JSON.stringify(definition);
  const reply = await berth.fetch('PUT', `/v1/groups/${name}`, {
    body,
    headers: { 'content-type': 'application/json' },
  });
  return { status: reply.status, ...(await reply.json()) };
}

/** A new user, alone in a new group of the same name. */
export async function addConfined(berth: Berth, name: string, definition: object): Promise<Member> {
  await putGroup(berth, name, definition);
  const { id } = await berth.admin.users.create({ username: name, group: name });
  return new Member(berth, name, id);
}

/** The same person, with these headers on each call. */
export function calling(
  member: Member,
  origin: { sandbox?: string; agent?: string; conversation?: string },
): Member {
  const { url, key } = member.berth;
  const client = createClient({ url, key, user: member.name, ...origin });
  return Object.create(member, { client: { value: client } });
}
