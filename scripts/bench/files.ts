import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { MIB } from '../../src/core/limits.ts';
import type { Berth } from '../../test/support/berth.ts';
import { docker, expectText, send } from './callers.ts';
import { compare, type Row } from './measure.ts';
import { addPerson, type Person } from './people.ts';

const DOWNLOAD_BYTES = 1e9;
const MOST_GROWTH_MIB = 64;

const BARE_SERVER = `
  const server = require('node:http').createServer((_, reply) => require('node:fs').createReadStream(process.argv[1]).pipe(reply));
  server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));`;

export async function* fileBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const person = await addPerson(berth);
  yield await download(berth, person);
  yield await grant(berth, person);
}

async function download(berth: Berth, { member, key }: Person): Promise<Row> {
  await member.sh(`head -c ${DOWNLOAD_BYTES} /dev/urandom > big`);
  const bare = spawn(process.execPath, ['-e', BARE_SERVER, join(member.home, 'big')]);
  const fetchAll = async (url: string): Promise<void> => {
    let length = 0;
    for await (const piece of await send(url, key, 'GET')) length += piece.length;
    if (length !== DOWNLOAD_BYTES) throw new Error(`${url} gave ${length} bytes.`);
  };
  try {
    const port = Number(await once(bare.stdout, 'data'));
    const before = berth.memory().now;
    const costs = await compare(
      {
        berth: () => fetchAll(`${berth.url}/v1/files/content?path=big`),
        baseline: () => fetchAll(`http://127.0.0.1:${port}`),
      },
      { rounds: 5 },
    );
    const growth = Math.round((berth.memory().peak - before) / MIB);
    return {
      work: '1 GB download',
      baseline: 'a bare Node file server',
      target: { within: 2 },
      note: `the daemon grew by ${growth} MiB (target under ${MOST_GROWTH_MIB}: ${growth < MOST_GROWTH_MIB ? 'met' : 'MISSED'})`,
      ...costs,
    };
  } finally {
    bare.kill();
  }
}

async function grant(berth: Berth, { member }: Person): Promise<Row> {
  const { image } = await berth.admin.image.status();
  const job = await member.startJob();
  let name = '';
  const nextFolder = async (): Promise<void> => {
    ({ name } = await berth.admin.folders.create(`${name}x`));
  };
  await nextFolder();
  const costs = await compare(
    {
      async berth() {
        await berth.admin.folders.setMember(name, member.name, 'write');
        await expectText(member.sh(`touch shared/${name}/file && echo seen`), 'seen');
      },
      baseline: () => docker('run', '--rm', image, 'true'),
      between: nextFolder,
    },
    { rounds: 12 },
  );
  if (!(await job.isRunning())) throw new Error('A grant ended a job.');
  return {
    work: 'a grant, until the shell has used it',
    baseline: 'docker run --rm',
    target: { within: 2 },
    ...costs,
  };
}
