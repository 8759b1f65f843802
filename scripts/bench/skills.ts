import { join } from 'node:path';
import type { Berth } from '../../test/support/berth.ts';
import { drop, skillText } from '../../test/support/skills.ts';
import { expectText, send } from './callers.ts';
import { compare, type Row, type Work } from './measure.ts';
import { addPerson, type Person } from './people.ts';

const WORDS =
  'read write convert merge chart table invoice letter photo audio report plan send sort check'.split(' ');

export async function* skillBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const [few, many] = [await personWith(berth, 100), await personWith(berth, 1000)];
  // Most skills have one of these words, so the work grows with their number.
  const search = ({ post }: Person): Work => {
    return () => post('/v1/tools/skill_search', { query: 'convert a table to a chart' }, '"score"');
  };
  yield {
    work: 'skill_search of 1,000 skills',
    baseline: 'of 100',
    target: { within: 3 },
    ...(await compare({ berth: search(many), baseline: search(few) }, { rounds: 2000 })),
  };

  const get = (path: string, expected: string): Work => {
    return () => expectText(send(berth.url + path, many.key, 'GET'), expected);
  };
  const { prefix } = await many.member.client.prompt({ conversation: 'c' });
  const sides = {
    berth: get('/v1/prompt?agent=assistant&conversation=c', 'skill_search finds them'),
    baseline: get('/v1/me', many.member.name),
  };
  yield {
    work: 'A frozen prompt',
    baseline: 'an empty authenticated request',
    target: { within: 1.5 },
    note: `a prefix of ${prefix.length} characters`,
    ...(await compare(sides, { rounds: 3000 })),
  };
}

async function personWith(berth: Berth, count: number): Promise<Person> {
  const person = await addPerson(berth);
  for (let n = 0; n < count; n++) {
    const words = Array.from({ length: 24 }, (_, at) =>
      at % 2 ? WORDS[(n + at * n) % WORDS.length] : `w${n * at}`,
    );
    const folder = join(berth.dataDir, 'users', person.member.id, 'skills', `s${n}`);
    drop(folder, { 'SKILL.md': skillText(`s${n}`, words.join(' ')) });
  }
  return person;
}
