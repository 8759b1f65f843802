import type { Berth, Member } from '../../test/support/berth.ts';
import { expectText, send } from './callers.ts';

/** A user with a key of their own and a running container. */
export interface Person {
  member: Member;
  key: string;
  container: string;
  post(path: string, body: object | undefined, expected: string): Promise<void>;
}

export async function addPerson(berth: Berth): Promise<Person> {
  const member = await berth.addUser();
  const { key } = await berth.admin.keys.create({ name: 'bench', user: member.name });
  return {
    member,
    key,
    container: await member.containerId(),
    post: (path, body, expected) => expectText(send(berth.url + path, key, 'POST', body), expected),
  };
}

export function echo(person: Pick<Person, 'post'>): Promise<void> {
  return person.post('/v1/tools/execute_cmd', { command: 'echo hi' }, '"stdout":"hi\\n"');
}
