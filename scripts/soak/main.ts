import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ScriptedModel } from '../../test/chat/scripted-model.ts';
import { Berth, type Member } from '../../test/support/berth.ts';
import { Random } from '../faults/random.ts';
import { openFiles, PROBED, sample, sampleAtRest } from './gauge.ts';
import { judge, type Sample, type Third } from './verdict.ts';
import { addModel, snapshot, visitor, WORK } from './work.ts';

const { values } = parseArgs({ options: { minutes: { type: 'string', default: '15' } } });
const minutes = Number(values.minutes);
if (!(minutes > 0)) throw new Error('Usage: npm run soak -- [--minutes 15]');

// The daily snapshot would come just as the second third rests. Each third takes its own.
const berth = new Berth({
  program: PROBED,
  env: { BERTH_IDLE_SECONDS: '3', BERTH_DAILY_SNAPSHOTS: 'false' },
});
const model = await new ScriptedModel().start();
const interrupted = new AbortController();
process.once('SIGINT', () => interrupted.abort());
const random = new Random('soak');
const done: Record<string, number> = {};
let turn = 0;

try {
  await addModel(await berth.start(), model);
  const { name: folder } = await berth.admin.folders.create('visitors');
  const add = (): Promise<Member> => berth.addUser();
  const [regulars, nappers] = [
    [await add(), await add()],
    [await add(), await add()],
  ];
  const third = (): Promise<Third> => runThird(regulars, nappers, folder);
  const findings = judge([await third(), await third(), await third()]);
  console.log({ ...done, sleeps: berth.logged('computer asleep').length });
  for (const { measure, figures, most, flat } of findings) {
    const shown = figures.map((figure) => Number(figure.toFixed(1))).join(', ');
    console.log(`${flat ? 'flat' : 'GROWS'}  ${measure}: ${shown} (at most ${Number(most.toFixed(1))})`);
  }
  if (!findings.every(({ flat }) => flat)) process.exitCode = 1;
} finally {
  interrupted.abort();
  model.close();
  await berth.destroy();
}

async function runThird(regulars: Member[], nappers: Member[], folder: string): Promise<Third> {
  const end = Date.now() + minutes * 20_000;
  const busy: Sample[] = [];
  async function repeat(pauseMs: number, work: () => unknown): Promise<void> {
    while (Date.now() < end) {
      await work();
      await sleep(pauseMs, undefined, { signal: interrupted.signal });
    }
  }
  await Promise.all([
    repeat(2000, () => busy.push(sample(berth))),
    ...regulars.map((user) => repeat(300, () => anyWork(user))),
    // Their pause is longer than the idle time.
    ...nappers.map((user) => repeat(8000, () => anyWork(user))),
    repeat(8000, () => visitor(berth, folder, count('visitor'))),
    sleep(minutes * 5000).then(() => snapshot(berth)),
  ]);
  // File work leaves a sleeper's database open until their next sleep, so every third ends with one.
  for (const user of nappers) await user.sh('true');
  const rest = await sampleAtRest(berth);
  console.log(
    `After ${turn} pieces of work, at rest:`,
    JSON.stringify(rest),
    openFiles(berth).sort().join(' '),
  );
  return { busy, rest };
}

function anyWork(user: Member): Promise<void> {
  const [name, work] = random.pick(Object.entries(WORK));
  return work(user, count(name));
}

function count(name: string): number {
  done[name] = (done[name] ?? 0) + 1;
  return ++turn;
}
