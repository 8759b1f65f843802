import { Worker } from 'node:worker_threads';
import { WebSocket } from 'ws';
import { createClient } from '../../src/client/index.ts';
import { MIB } from '../../src/core/limits.ts';
import type { Berth } from '../../test/support/berth.ts';
import { docker, expectText } from './callers.ts';
import { compare, type Row, time, type Work } from './measure.ts';
import { addPerson, type Person } from './people.ts';

const target = { faster: 20 };
const FILE = '/tmp/large';

// In a thread of its own, so that reading it does not delay the timing of the keys.
const DOWNLOADER = `
const { url, key, counts } = require('node:worker_threads').workerData;
(function download() {
  require('node:http').get(url, { headers: { authorization: 'Bearer ' + key } }, (reply) => {
    if (reply.statusCode !== 200) throw new Error('The download gave ' + reply.statusCode);
    reply.on('data', (piece) => Atomics.add(counts, 0, BigInt(piece.length))).on('end', download);
  });
})();`;

export async function* terminalBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const person = await addPerson(berth);
  await person.member.sh(`head -c ${512 * MIB} /dev/urandom > ${FILE}`);
  const { press, detach } = await openKeyboard(berth, person);
  const baseline = () => expectText(docker('exec', person.container, 'echo', 'hi'), 'hi');
  const idle = await compare({ berth: press, baseline }, { rounds: 30, repeat: 20 });
  yield { work: "a keystroke's echo", baseline: 'docker exec', target, ...idle };

  const counts = new BigInt64Array(new SharedArrayBuffer(8));
  const received = (): number => Number(Atomics.load(counts, 0));
  const url = `${berth.url}/v1/files/content?path=${FILE}`;
  const downloader = new Worker(DOWNLOADER, { eval: true, workerData: { url, key: person.key, counts } });
  while (received() < 16 * MIB) await press();
  const [before, started] = [received(), performance.now()];
  const echoes: number[] = [];
  while (echoes.length < 1000) echoes.push(await time(press));
  const rate = (received() - before) / MIB / ((performance.now() - started) / 1000);
  await downloader.terminate();
  detach();
  echoes.sort((a, b) => a - b);
  yield {
    work: "a keystroke's echo during a download from the container",
    // A download would slow the baseline too, and so flatter Berth.
    baseline: 'docker exec with no download',
    target,
    berthMs: echoes[500] ?? Number.NaN,
    baselineMs: idle.baselineMs,
    note: `99th percentile ${echoes[990]?.toFixed(2)} ms; the download ran at ${rate.toFixed(0)} MiB/s`,
  };
}

/** `press` types a letter at bash's prompt, or rubs it out again, and waits for bash to draw that. */
async function openKeyboard(berth: Berth, { key }: Person): Promise<{ press: Work; detach(): void }> {
  const { terminals } = createClient({ url: berth.url, key });
  let onText: (text: string) => void;
  const drawn = (expected: string): Promise<void> =>
    new Promise((resolve) => {
      onText = (text) => text.includes(expected) && resolve();
    });
  const prompt = drawn('$ ');
  const terminal = terminals.attach((await terminals.create()).id, {
    WebSocket,
    onData: (data) => onText(Buffer.from(data).toString()),
  });
  await prompt;
  let typed = false;
  return {
    press() {
      typed = !typed;
      terminal.write(typed ? 'x' : '\x7f');
      return drawn(typed ? 'x' : '\b');
    },
    detach: terminal.detach,
  };
}
