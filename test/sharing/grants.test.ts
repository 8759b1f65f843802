import { expect, test } from 'vitest';
import { ownBerth, sharedBerth } from '../support/fixtures.ts';
import { endFromOutside } from '../support/outside.ts';

const berth = sharedBerth({ offline: true });

test('read access, then write access, reaches a running container', async () => {
  const ann = await berth.addUser();
  const job = await ann.startJob();
  const family = await berth.addFolder([[ann, 'read']]);
  expect((await ann.run(`sudo touch ${family}/file`)).stderr).toContain('Read-only');
  await berth.admin.folders.setMember(family.split('/')[1], ann.name, 'write');
  expect(await ann.run(`touch ${family}/file`)).toMatchObject({ exit_code: 0, notices: [] });
  expect(await job.isRunning()).toBe(true);
  expect((await ann.client.runtime.ensure()).action).toBe('reused');
});

test('grants that come at once all arrive', async () => {
  const ann = await berth.addUser();
  const job = await ann.startJob();
  const paths = await Promise.all(Array.from({ length: 6 }, () => berth.addFolder([[ann, 'write']])));
  expect(await ann.run(`touch ${paths.map((path) => `${path}/file`).join(' ')}`)).toMatchObject({
    exit_code: 0,
  });
  expect(await job.isRunning()).toBe(true);
});

test('an attached mount is back after the container restarts', async () => {
  const ann = await berth.addUser();
  const container = await ann.containerId();
  const family = await berth.addFolder([[ann, 'write']]);
  await ann.put(`${family}/file`, 'text');
  await endFromOutside(ann, 'restart', '--time=0', container);
  await ann.client.runtime.ensure();
  expect(await ann.sh(`cat ${family}/file`)).toBe('text');
});

test('an attached mount is known after a crash: it ends no job, and can still be revoked', async () => {
  const own = await ownBerth({ offline: true }).start();
  const ann = await own.addUser();
  const job = await ann.startJob();
  const family = await own.addFolder([[ann, 'write']]);
  await own.stop('SIGKILL');
  await own.start();
  await ann.sh(`touch ${family}/file`);
  expect(await job.isRunning()).toBe(true);
  await own.admin.folders.setMember(family.split('/')[1], ann.name, null);
  expect(await job.isRunning()).toBe(false);
});

test('with live_attach off, a grant is pending until the processes end', async () => {
  const own = await ownBerth({ offline: true }).start({ BERTH_LIVE_ATTACH: 'false' });
  const [ann, idle] = await Promise.all([own.addUser(), own.addUser()]);
  await idle.sh('true');
  const job = await ann.startJob();
  await own.admin.folders.create('family');
  expect((await own.admin.folders.setMember('family', idle.name, 'write')).pending).toEqual([]);
  expect((await own.admin.folders.setMember('family', ann.name, 'write')).pending).toEqual([
    { user: ann.name, reason: expect.stringContaining('processes have ended') },
  ]);

  await idle.sh('echo text > shared/family/file');
  expect(await ann.get('shared/family/file')).toBe('text\n');
  expect(await ann.run('cat shared/family/file')).toMatchObject({
    exit_code: 1,
    notices: [expect.stringContaining('Pending: /root/shared/family was added')],
  });
  expect((await ann.client.runtime.status()).pending).toHaveLength(1);
  expect(await job.isRunning()).toBe(true);

  await ann.sh('pkill -x sleep');
  await expect.poll(async () => (await ann.run('cat shared/family/file')).stdout).toBe('text\n');
  expect((await ann.client.runtime.status()).pending).toEqual([]);
});
