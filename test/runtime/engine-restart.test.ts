import { afterAll, beforeAll, expect, test } from 'vitest';
import { Berth } from '../support/berth.ts';
import { refusal } from '../support/fixtures.ts';
import { SecondEngine } from '../support/second-engine.ts';

// As on a hardened host, and with as few open files as Engine 29 gives.
const engine = new SecondEngine({ 'no-new-privileges': 'true', 'default-ulimit': 'nofile=1024:4096' });
const berth = new Berth({ env: { DOCKER_HOST: engine.host } });
const running = async () => (await engine.docker('ps', '--format={{.Names}}')).stdout;

beforeAll(async () => {
  const onFirstEngine = await new Berth().start();
  const { image } = await onFirstEngine.admin.image.status();
  await onFirstEngine.destroy();
  await engine.start();
  await engine.load(image);
  await berth.start();
});

afterAll(async () => {
  await berth.destroy();
  await engine.destroy();
});

test("the engine's defaults take neither sudo nor open files from a command", async () => {
  const ann = await berth.addUser();
  expect(await ann.sh('sudo id -u; ulimit -n')).toBe('0\n4096');
});

test('while the engine is down Berth says so, and afterwards heals by itself', async () => {
  const [ann, bob, cat] = await Promise.all([berth.addUser(), berth.addUser(), berth.addUser()]);
  await ann.sh('echo kept > /tmp/file');
  const [container] = await Promise.all([ann.containerId(), bob.containerId(), cat.containerId()]);

  await engine.stop();
  const down = refusal('engine_unavailable', /^(?!.*docker\.sock).*not answering/);
  await expect(ann.run('true')).rejects.toMatchObject(down);
  await expect(ann.client.runtime.status()).rejects.toMatchObject(down);
  expect((await berth.fetch('GET', '/readyz')).status).toBe(503);
  expect((await berth.fetch('GET', '/healthz')).status).toBe(200);
  expect((await berth.admin.users.delete(cat.name)).pending).toEqual([
    { user: cat.name, reason: expect.any(String) },
  ]);

  await engine.start();
  expect(await ann.sh('cat /tmp/file')).toBe('kept');
  expect(await ann.containerId()).toBe(container);
  expect((await berth.fetch('GET', '/readyz')).status).toBe(200);
  await expect.poll(running).toContain(bob.id);
  await expect.poll(async () => (await engine.docker('ps', '--all')).stdout).not.toContain(cat.id);
});

test('with the engine down files and memory work, and a revocation is pending until it is back', async () => {
  const [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
  const family = await berth.addFolder([
    [ann, 'write'],
    [bob, 'write'],
  ]);
  await Promise.all([ann.sh('true'), bob.sh('true')]);

  await engine.stop();
  for (const place of ['~', family, 'user-memory']) {
    await ann.put(`${place}/file.md`, 'text');
    expect((await ann.tool('read_file', { path: `${place}/file.md` })).content).toBe('text');
  }
  expect((await ann.tool('memory_search', { query: 'text' })).hits).toMatchObject([
    { path: 'user-memory/file.md' },
  ]);
  expect((await berth.admin.folders.setMember(family.split('/')[1], bob.name, null)).pending).toEqual([
    { user: bob.name, reason: expect.stringContaining('not answering') },
  ]);
  await expect(bob.get(`${family}/file.md`)).rejects.toMatchObject(refusal('not_found'));

  await engine.start();
  expect([await ann.sh(`cat ${family}/file.md`), await bob.sh('ls shared')]).toEqual(['text', 'README.md']);
});

test('a computer comes back after a prune took its network', async () => {
  await berth.stop();
  await engine.docker('network', 'prune', '--force');
  await berth.start();
  const { users } = await berth.admin.users.list();
  const { data } = await berth.as(users[0].username).tools.call('execute_cmd', { command: 'echo back' });
  expect(data.stdout).toBe('back\n');
});

test('a folder in /tmp that is deeper than the engine can erase is measured, and stops no recreate', async () => {
  const ann = await berth.addUser();
  await ann.sh(
    'cd /tmp; for n in 1 2 3; do d=$(printf d/%.0s {1..500}); mkdir -p $d; cd $d; done; head -c 8M /dev/zero > f',
  );
  const measured = async () => (await ann.client.runtime.disk()).user.parts.container;
  await expect.poll(measured).toBeGreaterThan(8 * 2 ** 20);
  await engine.limitDescriptors(1000);
  expect((await ann.client.runtime.recreate()).action).toBe('recreated');
  expect(await ann.sh('ls /tmp')).toBe('');
});
