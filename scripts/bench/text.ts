import type { Berth } from '../../test/support/berth.ts';
import { docker, expectText, send } from './callers.ts';
import { compare, type Row } from './measure.ts';
import { addPerson } from './people.ts';

const LAST_LINE = 'the last line';

export async function* textBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const { member, key, container, post } = await addPerson(berth);
  const content = `${`${'note '.repeat(12)}end\n`.repeat(64).slice(0, 4096 - LAST_LINE.length)}${LAST_LINE}`;
  await member.client.tools.call('write_file', { path: 'notes/4k.txt', content });
  const sides = {
    berth: () => post('/v1/tools/read_file', { path: 'notes/4k.txt' }, LAST_LINE),
    baseline: () => expectText(docker('exec', container, 'cat', '/root/notes/4k.txt'), LAST_LINE),
  };
  yield {
    work: 'read_file of 4 KB',
    baseline: 'docker exec cat',
    target: { faster: 40 },
    ...(await compare(sides, { rounds: 40, repeat: 50 })),
  };
  // After each docker run the caches are cold, which costs any request more than the read itself does.
  const empty = () => expectText(send(`${berth.url}/healthz`, key, 'GET'), '{');
  const floor = await compare({ ...sides, berth: empty }, { rounds: 60 });
  yield {
    work: 'read_file of 4 KB, strictly alternating',
    baseline: 'docker exec cat',
    target: { faster: 40 },
    note: `an empty request ${floor.berthMs.toFixed(2)} ms`,
    ...(await compare(sides, { rounds: 60 })),
  };
}
