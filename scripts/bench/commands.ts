import type { Berth, Member } from '../../test/support/berth.ts';
import { docker, expectText } from './callers.ts';
import { compare, type Row } from './measure.ts';
import { addPerson, echo, type Person } from './people.ts';

const dockerEcho = (container: string): Promise<void> =>
  expectText(docker('exec', container, 'echo', 'hi'), 'hi');

export async function* commandBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const person = await addPerson(berth);
  const warm = { berth: () => echo(person), baseline: () => dockerEcho(person.container) };
  yield {
    work: 'warm echo',
    baseline: 'docker exec',
    target: { faster: 15 },
    ...(await compare(warm, { rounds: 40, repeat: 25 })),
  };
  yield {
    work: 'warm echo, strictly alternating',
    baseline: 'docker exec',
    target: { faster: 15 },
    ...(await compare(warm, { rounds: 60 })),
  };
  yield {
    work: 'login with no drift',
    baseline: 'docker inspect',
    target: { within: 1.5 },
    ...(await compare(
      {
        berth: () => person.post('/v1/runtime/ensure', undefined, '"reused"'),
        baseline: () => expectText(docker('inspect', person.container), '"running"'),
      },
      { rounds: 60 },
    )),
  };
  yield await newUser(berth);
  yield await manyAtOnce(berth, person);
}

async function newUser(berth: Berth): Promise<Row> {
  const { image } = await berth.admin.image.status();
  const label = `--label=berth.installation=${berth.installation()}`;
  let member: Member | undefined;
  let container = '';
  const costs = await compare(
    {
      async berth() {
        member = await berth.addUser();
        await expectText(member.sh('echo hi'), 'hi');
      },
      async baseline() {
        container = (await docker('run', '--detach', label, image, 'sleep', 'infinity')).trim();
        await dockerEcho(container);
      },
      between: () =>
        Promise.all([docker('rm', '--force', container), berth.admin.users.delete(member?.name ?? '')]),
    },
    { rounds: 12 },
  );
  return {
    work: 'new user to first command',
    baseline: 'docker run and exec',
    target: { within: 1.5 },
    ...costs,
  };
}

async function manyAtOnce(berth: Berth, first: Person): Promise<Row> {
  const people = [first];
  while (people.length < 8) people.push(await addPerson(berth));
  const callers = people.flatMap((person) => [person, person, person, person]);
  const costs = await compare(
    {
      berth: () => Promise.all(callers.map(echo)),
      baseline: () => Promise.all(callers.map(({ container }) => dockerEcho(container))),
    },
    { rounds: 6, repeat: 10 },
  );
  return {
    work: '32 commands at once over 8 users',
    baseline: 'docker exec',
    target: { faster: 15 },
    ...costs,
  };
}
