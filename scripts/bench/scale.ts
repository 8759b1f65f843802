import { setTimeout as sleep } from 'node:timers/promises';
import { Users } from '../../src/accounts/users.ts';
import { DataFolder } from '../../src/core/data-folder.ts';
import { MIB } from '../../src/core/limits.ts';
import { agentOwner } from '../../src/core/owner.ts';
import { makeUserFolders } from '../../src/files/mount-points.ts';
import { SHARED_MEMORY_ID, Spaces } from '../../src/sharing/spaces.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { Berth } from '../../test/support/berth.ts';
import { docker, expectText } from './callers.ts';
import { footprint, pss } from './footprint.ts';
import { compare, format, median, time } from './measure.ts';
import { addPerson, echo, type Person } from './people.ts';

const FEW = 20;
const NEVER_SLEEPS = { BERTH_IDLE_SECONDS: '0', BERTH_MAX_AWAKE: '0', BERTH_DAILY_SNAPSHOTS: 'false' };

/** Gives the report's lines. Two daemons take turns wherever Berth is compared with itself. */
export async function* scaleBenchmarks(sizes: { awake: number; registered: number }): AsyncGenerator<string> {
  const [small, large] = [new Berth(), new Berth()];
  try {
    yield await wake(await small.start({ BERTH_IDLE_SECONDS: '1' }));
    await small.stop();
    yield* crowd(await small.start(NEVER_SLEEPS), await large.start(NEVER_SLEEPS), sizes.awake);
    await Promise.all([small.stop(), large.stop()]);
    register(small, FEW);
    register(large, sizes.registered);
    await allAsleep(await small.start({ BERTH_IDLE_SECONDS: '1' }));
    await small.stop();
    yield* asleep(large);
    yield await ready(small, large);
  } finally {
    await Promise.all([small.destroy(), large.destroy()]);
  }
}

async function wake(berth: Berth): Promise<string> {
  const person = await addPerson(berth);
  const { image } = await berth.admin.image.status();
  const label = `--label=berth.installation=${berth.installation()}`;
  const bare = (await docker('create', label, image, 'sleep', 'infinity')).trim();
  await allAsleep(berth);
  const costs = await compare(
    {
      berth: () => echo(person),
      async baseline() {
        await docker('start', bare);
        await expectText(docker('exec', bare, 'echo', 'hi'), 'hi');
      },
      between: () => docker('stop', '-t', '0', bare).then(() => allAsleep(berth)),
    },
    { rounds: 15 },
  );
  await docker('rm', bare);
  if (berth.logged('container started').length < 16) throw new Error('A command found its computer awake.');
  return format({
    work: 'wake to first command',
    baseline: 'docker start and exec',
    target: { within: 1.5 },
    ...costs,
  });
}

async function* crowd(small: Berth, large: Berth, count: number): AsyncGenerator<string> {
  const alone = await addPerson(small);
  const people: Person[] = [];
  while (people.length < count) people.push(await addPerson(large));
  // Everybody works a little, so that the figures are those of guests and clients that have been used.
  for (let round = 0; round < 10; round++) for (const person of people) await echo(person);
  let turn = 0;
  const costs = await compare(
    // In rotation, so that the many gain nothing from one guest's warm caches.
    {
      berth: () => echo(people[turn++ % count] ?? alone),
      baseline: () => echo(alone),
      between: () => sleep(5),
    },
    { rounds: 1000 },
  );
  yield format({
    work: `warm echo with ${count} awake`,
    baseline: 'with one',
    target: { within: 1.5 },
    ...costs,
  });

  const running = (await large.admin.computers.list()).computers.filter(({ state }) => state === 'running');
  if (running.length !== count) throw new Error(`${running.length} of ${count} computers are running.`);
  const parts = [...(await footprint(String(large.installation())))];
  if (parts.length === 0) throw new Error("The containers' processes are not on this machine.");
  yield size(`each of ${count} awake users`, total(parts) / count, 25);
  yield `    ${parts.map(([name, mib]) => `${name} ${(mib / count).toFixed(2)}`).join('; ')}`;
  yield daemonSize(large, `${count} awake`);
}

/** Puts everybody to sleep, and gives the report's lines. */
async function* asleep(berth: Berth): AsyncGenerator<string> {
  await berth.start({ BERTH_IDLE_SECONDS: '1' });
  const count = berth.query('SELECT id FROM users').length;
  await allAsleep(berth);
  const left = total([...(await footprint(String(berth.installation())))]);
  yield size(`all ${count} asleep users together`, left, 0);
  yield daemonSize(berth, `${count} asleep`);
  await berth.stop();
}

/** Accounts and homes, as the API makes them. It would also make each a container, which takes a second. */
function register(berth: Berth, count: number): void {
  const data = new DataFolder(berth.dataDir);
  const db = openDatabase(data.systemDatabase, SYSTEM_MIGRATIONS);
  const [users, spaces] = [new Users(db), new Spaces(db)];
  db.transaction(() => {
    for (let made = users.list().length; made < count; made++) {
      const { id } = users.insert({ username: `registered-${made}`, role: 'operator' });
      spaces.setMember(SHARED_MEMORY_ID, id, 'write');
      makeUserFolders(data, id, agentOwner());
    }
  })();
  db.close();
}

async function ready(small: Berth, large: Berth): Promise<string> {
  const users = (berth: Berth): number => berth.query('SELECT id FROM users').length;
  async function boot(berth: Berth): Promise<number> {
    const ms = await time(async () => (await berth.start()).admin.ready());
    await berth.stop();
    return ms;
  }
  const [many, few]: [number[], number[]] = [[], []];
  for (let round = 0; round < 7; round++) {
    many.push(await boot(large));
    few.push(await boot(small));
  }
  return format({
    work: `ready with ${users(large)} registered users`,
    baseline: `with ${users(small)}`,
    berthMs: median(many),
    baselineMs: median(few),
    target: { within: 2 },
  });
}

async function allAsleep(berth: Berth): Promise<void> {
  const filter = `--filter=label=berth.installation=${berth.installation()}`;
  const awake = (): number => berth.query("SELECT id FROM computers WHERE power = 'awake'").length;
  const deadline = Date.now() + 10 * 60_000;
  do {
    if (Date.now() > deadline) throw new Error('Some computers did not go to sleep.');
    await sleep(500);
  } while (awake() > 0 || (await docker('ps', '--quiet', filter)) !== '');
  // For the engine to finish with the last one.
  await sleep(500);
}

function daemonSize(berth: Berth, load: string): string {
  const { now, peak } = berth.memory();
  const more = `PSS ${pss(berth.pid ?? 0).toFixed(0)} MiB; the most ever resident ${(peak / MIB).toFixed(0)} MiB`;
  return `${size(`the daemon with ${load}, resident`, now / MIB, 200)}\n    ${more}`;
}

function size(what: string, mib: number, most: number): string {
  return `${what}: ${mib.toFixed(1)} MiB (target at most ${most} MiB: ${mib <= most ? 'met' : 'MISSED'})`;
}

function total(parts: [string, number][]): number {
  return parts.reduce((sum, [, mib]) => sum + mib, 0);
}
