import { beforeAll, expect, test } from 'vitest';
import { MIB } from '../../src/core/limits.ts';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ env: { BERTH_CONTAINER_MEMORY: '512m', BERTH_CONTAINER_CPUS: '0.5' } });
let ann: Member;
beforeAll(async () => {
  ann = await berth.addUser('ann');
});

const usage = async () => (await ann.client.runtime.usage()).usage;
const processes = async () => (await ann.client.runtime.processes()).processes;
const commands = async () => (await processes()).map(({ command }) => command).sort();
const health = async () => (await berth.admin.computers.list()).computers.find(({ user }) => user === 'ann');

test('memory counts what programs hold and not the page cache, and the disk counts the home', async () => {
  await ann.sh('head -c 100M /dev/urandom > cached');
  const idle = await usage();
  expect(idle).toMatchObject({ memory: { limit: 512 * MIB }, cpu: { limit: 0.5 }, processes: 0 });
  expect(idle.memory.used).toBeLessThan(60 * MIB);
  await expect
    .poll(async () => (await ann.client.runtime.disk()).user.parts.files)
    .toBeGreaterThanOrEqual(100 * MIB);

  await ann.run(`exec python3 -c 'held = b"x" * (80 << 20)\nwhile True: pass'`, { background: true });
  await expect.poll(async () => (await usage()).memory.used).toBeGreaterThan(80 * MIB);
  await expect.poll(async () => (await usage()).cpu.used).toBeGreaterThan(0.01);
  await expect.poll(async () => (await processes())[0].cpu).toBeGreaterThan(0.01);
  const [hog] = await processes();
  expect(hog.memory).toBeGreaterThan(80 * MIB);
  expect(Math.abs(Date.parse(hog.started_at) - Date.now())).toBeLessThan(600_000);
  await ann.client.runtime.endProcess(hog.id);
  expect(await processes()).toEqual([]);
});

test("the guest reads cgroup v2's files and v1's alike", async () => {
  const read = await ann.sh(String.raw`cd "$(mktemp -d)"; mkdir -p 1/{memory,cpu,cpuacct} 2 free
    printf 'cache 900\nrss 1\ntotal_rss 100\ntotal_shmem 20\n' > 1/memory/memory.stat
    echo 4096 > 1/memory/memory.limit_in_bytes; echo 2500000000 > 1/cpuacct/cpuacct.usage
    echo 150000 > 1/cpu/cpu.cfs_quota_us; echo 100000 > 1/cpu/cpu.cfs_period_us
    printf 'anon 100\nfile 900\nshmem 20\n' > 2/memory.stat; echo 4096 > 2/memory.max
    printf 'usage_usec 2500000\nuser_usec 1\n' > 2/cpu.stat; echo '150000 100000' > 2/cpu.max
    echo max > free/memory.max; echo 'max 100000' > free/cpu.max
    PYTHONPATH=/opt/berth python3 -c 'import cgroup
for g in map(cgroup.Gauges, ["1", "2", "free"]): print(g.memory(), g.memory_limit(), g.cpu_seconds(), g.cpu_limit())'`);
  expect(read.split('\n')).toEqual(['120 4096 2.5 1.5', '120 4096 2.5 1.5', '0 0 0.0 0.0']);
});

test("the guest finds its own cgroup, also in the host's whole tree", async () => {
  const found = await ann.sh(String.raw`cd "$(mktemp -d)"; mkdir -p v1 v2/a.slice/b.scope
    touch v2/{.,a.slice/b.scope}/cgroup.controllers
    echo 0::/ > private; printf '8:pids:/a.slice\n0::/a.slice/b.scope\n' > host
    PYTHONPATH=/opt/berth python3 -c 'from cgroup import own_folder as own
print(own("v2", "private"), own("v2", "host"), own("v1", "host"))'`);
  expect(found).toBe('v2 v2/a.slice/b.scope v1');
});

test('ending a process takes its stubborn children and nothing else, and command lines are scrubbed', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  await ann.put('parent', `(trap '' TERM; exec sleep 1001) & sudo sleep 1002 & wait`);
  await ann.sh(`bash parent ${token} >/dev/null 2>&1 & sleep 1003 >/dev/null 2>&1 &`);
  await expect
    .poll(commands)
    .toEqual(['bash parent [REDACTED]', 'sleep 1001', 'sleep 1002', 'sleep 1003', 'sudo sleep 1002']);
  const parent = (await processes()).find(({ name }) => name === 'bash');
  for (const id of [`${parent.pid}-1`, '1', 'nonsense'])
    await expect(ann.client.runtime.endProcess(id)).rejects.toMatchObject(refusal('not_found'));
  await ann.client.runtime.endProcess(parent.id);
  expect(await commands()).toEqual(['sleep 1003']);
});

test("processes are under the group's rules for commands", async () => {
  const [{ id }] = await processes();
  const rule = (effect) => berth.admin.groups.set('strict', { rules: [{ effect, tool: ['execute_cmd'] }] });
  await rule('ask');
  await berth.admin.users.update('ann', { group: 'strict' });
  await expect(ann.client.runtime.endProcess(id)).rejects.toMatchObject(refusal('approval_required'));
  expect(await commands()).toEqual(['sleep 1003']);
  await rule('deny');
  await expect(processes()).rejects.toMatchObject(refusal('forbidden'));
  await expect(ann.client.runtime.endProcess(id)).rejects.toMatchObject(refusal('forbidden'));
  await berth.admin.users.update('ann', { group: 'default' });
});

test('looking wakes nothing, and an admin can repair and restart', async () => {
  const { container, last_recreate } = await ann.client.runtime.status();
  expect(last_recreate).toBeNull();
  // A reconcile that is still under way would unpause it.
  await berth.admin.computers.ensure('ann');
  await docker('pause', container);
  expect(await health()).toMatchObject({ state: 'stopped', image_current: true, memory: null });
  expect(await berth.admin.computers.ensure('ann')).toMatchObject({ action: 'started' });
  expect(await health()).toMatchObject({ state: 'running', error: null, memory: { limit: 512 * MIB } });

  await berth.admin.computers.recreate('ann');
  expect((await ann.run('true')).notices.join()).toContain('an admin asked for it');
  expect((await health()).last_recreate.reasons).toEqual(['an admin asked for it']);
  expect(berth.logged('security.computer_recreated')).toMatchObject([{ subject: 'ann' }]);
});

test('a failure shows until it is repaired, and the last recreate outlasts the daemon', async () => {
  const { container, image } = await ann.client.runtime.status();
  await berth.stop();
  // With its name taken by a stranger, the computer stays down.
  await docker('rename', container, `${container}-aside`);
  await docker('create', '--name', container, image);
  try {
    await berth.start();
    await expect.poll(health).toMatchObject({ error: { message: expect.stringContaining("not Berth's") } });
    expect(await usage()).toBeNull();
    expect(await processes()).toEqual([]);
  } finally {
    await docker('rm', container);
  }
  await berth.admin.computers.ensure('ann');
  expect(await health()).toMatchObject({
    error: null,
    last_recreate: { reasons: ['an admin asked for it'] },
  });
});
