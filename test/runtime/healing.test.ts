import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { MIB } from '../../src/core/limits.ts';
import { dockerEngine } from '../../src/engine/docker.ts';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { breaks, endFromOutside } from '../support/outside.ts';

const berth = sharedBerth();
let ann: Member;
beforeAll(async () => {
  ann = await berth.addUser();
});

/** The command also heals what the last test broke, and takes its notices. */
async function userWithFile() {
  await ann.sh('rm -f count; echo kept > file');
  return { user: ann, container: await ann.idleContainerId() };
}

test('a second reconcile does nothing', async () => {
  const { user, container } = await userWithFile();
  expect(await user.client.runtime.ensure()).toMatchObject({
    action: 'reused',
    reasons: [],
    container_id: container,
  });
  expect(await user.client.runtime.status()).toMatchObject({ state: 'running', pending: [] });
});

test.each([
  [['stop'], true],
  [['kill'], true],
  [['pause'], true],
  [['restart'], true],
  [['rm', '--force'], false],
])('after docker %j the next command works, with no login', async (verb, keepsContainer) => {
  const { user, container } = await userWithFile();
  // A pause breaks no channel.
  await (verb[0] === 'pause' ? docker('pause', container) : endFromOutside(user, ...verb, container));
  expect(await user.sh('echo once >> count; cat file count')).toBe('kept\nonce');
  expect((await user.containerId()) === container).toBe(keepsContainer);
});

test.each([
  [['kill'], 'stopped from outside'],
  [['rm', '--force'], 'removed from outside'],
])('after docker %j the next reply says that processes ended', async (verb, words) => {
  const { user, container } = await userWithFile();
  await endFromOutside(user, ...verb, container);
  expect((await user.run('true')).notices).toEqual([expect.stringContaining(words)]);
});

test('a viewer who becomes an operator can write, and still has the mounts below the home', async () => {
  const user = await berth.addUser();
  await berth.admin.users.update(user.name, { role: 'viewer' });
  await user.client.runtime.ensure();
  await berth.admin.users.update(user.name, { role: 'operator' });
  expect(await user.sh('touch file; ls docs/index.md')).toBe('docs/index.md');
});

test('status tells of a pause, and a login reports what it did', async () => {
  const { user, container } = await userWithFile();
  await docker('pause', container);
  expect((await user.client.runtime.status()).state).toBe('stopped');
  expect(await user.client.runtime.ensure()).toMatchObject({
    action: 'started',
    reasons: ['the container was paused'],
  });
});

test('a broken channel heals with no call at all', async () => {
  const { user, container } = await userWithFile();
  await endFromOutside(user, 'kill', container);
  await expect.poll(() => docker('inspect', '--format={{.State.Status}}', container)).toBe('running');
});

test('a command cut short by a broken channel says so, and is not run again', async () => {
  const { user, container } = await userWithFile();
  const call = user.run('echo ran >> count; sleep 60').catch((error) => error);
  await expect.poll(async () => (await user.run('cat count')).stdout).toBe('ran\n');
  await docker('exec', '--user=0', container, 'pkill', '-9', 'berth-guest');
  expect(await call).toMatchObject(refusal('interrupted', 'may have run'));
  expect(await user.sh('cat count')).toBe('ran');
});

test('background commands outlive their channel', async () => {
  const { user, container } = await userWithFile();
  const { process_id } = await user.run('read -r line; echo "$line"', { background: true });
  const { stdout: client } = await execa('pgrep', ['-P', String(berth.pid), '-f', container]);
  const before = breaks(user);
  process.kill(Number(client), 'SIGKILL');
  await expect.poll(() => breaks(user)).toBeGreaterThan(before);
  const first = await user.client.tools.call('process', {
    action: 'write',
    process_id,
    input: 'still here\n',
  });
  const rest = await user.client.tools.call('process', { action: 'wait', process_id });
  expect(first.data.stdout + rest.data.stdout).toBe('still here\n');
});

test('a computer that its user wrecked is recreated', async () => {
  const { user, container } = await userWithFile();
  await user.sh('sudo rm /usr/bin/python3*');
  await endFromOutside(user, 'kill', container);
  const result = await user.run('cat file');
  expect(result.stdout).toBe('kept\n');
  expect(result.notices.join()).toContain('would not start or answer');
});

test('a recreate keeps the home, drops the rest, and is logged with its reason', async () => {
  const { user, container } = await userWithFile();
  await user.sh('touch /tmp/scratch; sleep 600 &');
  const result = await user.client.runtime.recreate();
  expect(result).toMatchObject({ action: 'recreated', reasons: ['a recreate was asked for'] });
  expect(result.container_id).not.toBe(container);
  expect(await user.sh('cat file; ls /tmp; pgrep -cx sleep || true')).toBe('kept\n0');
  expect(berth.logged('container recreated')).toContainEqual(
    expect.objectContaining({ computer: user.name, reasons: result.reasons }),
  );
});

test('many calls to a new computer make one container', async () => {
  const user = await berth.addUser();
  await Promise.all(
    Array.from({ length: 20 }, (_, n) => (n % 2 ? user.sh('true') : user.client.runtime.ensure())),
  );
  expect(berth.logged('container created').filter(({ computer }) => computer === user.name)).toHaveLength(1);
});

test('limits changed by hand are put back in place', async () => {
  const { user, container } = await userWithFile();
  await docker('update', '--pids-limit=99', container);
  expect(await user.client.runtime.ensure()).toMatchObject({ action: 'updated', container_id: container });
  expect(await docker('inspect', '--format={{.HostConfig.PidsLimit}}', container)).toBe('1024');
});

test('a memory limit is lowered only as far as what is in use', async () => {
  const { user, container } = await userWithFile();
  const lowerTo = (mib) => dockerEngine.update(container, { memoryBytes: mib * MIB, cpus: 0.5, pids: 0 });
  await user.sh('head -c 48M /dev/zero > /dev/shm/held');
  await expect(lowerTo(40)).rejects.toThrow(/uses [\d.]+MiB of memory/);
  expect(await docker('inspect', '--format={{.HostConfig.NanoCpus}}', container)).toBe('500000000');
  await lowerTo(1024);
  expect(await user.client.runtime.ensure()).toMatchObject({ action: 'updated', container_id: container });
});
