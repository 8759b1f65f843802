import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { docker } from '../support/docker.ts';
import { ownBerth, refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth();
const exists = async (container) =>
  (await docker('ps', '--all', '--quiet', `--filter=id=${container}`)) !== '';

async function writerOfFolder(on = berth) {
  const ann = await on.addUser();
  const path = await on.addFolder([[ann, 'write']]);
  const setAccess = (access) => on.admin.folders.setMember(path.split('/')[1], ann.name, access);
  return { ann, path, setAccess };
}

test.each([
  [null, 'ended', 'No such file'],
  ['read', 'became read-only', 'Read-only'],
])('a change to %s ends the container before the reply, and says why', async (access, why, error) => {
  const { ann, path, setAccess } = await writerOfFolder();
  const container = await ann.containerId();
  const running = ann.run(`exec 3> ${path}/open; touch started; sleep 600`).catch((failure) => failure);
  await expect.poll(() => existsSync(join(ann.home, 'started'))).toBe(true);

  expect((await setAccess(access)).pending).toEqual([]);
  expect(await exists(container)).toBe(false);
  expect(await running).toMatchObject(refusal('interrupted', `${path} ${why}`));
  expect(await ann.run(`sudo touch ${path}/new`)).toMatchObject({
    stderr: expect.stringContaining(error),
    notices: [expect.stringContaining(`${path} ${why}`)],
  });
  expect((await ann.run('true')).notices).toEqual([]);
});

test("another member's job goes on", async () => {
  const { path, setAccess } = await writerOfFolder();
  const bob = await berth.addUser();
  await berth.admin.folders.setMember(path.split('/')[1], bob.name, 'write');
  const job = await bob.startJob();
  await setAccess(null);
  expect(await job.isRunning()).toBe(true);
});

test('it ends transfers that hold the access, and no others', async () => {
  const { ann, path, setAccess } = await writerOfFolder();
  await ann.sh(`truncate -s 200M own ${path}/huge; head -c 50M /dev/urandom > ${path}/huge.jpg`);
  const { files } = ann.client;
  const [download, zip, own] = await Promise.all([
    files.download(`${path}/huge`),
    files.zip(path),
    files.download('own'),
  ]);
  const body = new PassThrough();
  const upload = files.upload(`${path}/late`, body).catch((error) => error);
  body.write(randomBytes(1000));
  const space = join(berth.dataDir, 'spaces', (await ann.client.folders.list()).folders[0].id);
  await expect.poll(() => readdirSync(join(space, 'staging'))).toHaveLength(1);

  await setAccess(null);
  body.end();
  expect(await upload).toBeInstanceOf(Error);
  await expect(download.arrayBuffer()).rejects.toThrow();
  await expect(zip.arrayBuffer()).rejects.toThrow();
  expect((await own.arrayBuffer()).byteLength).toBe(200 << 20);
  expect(readdirSync(join(space, 'files'))).toEqual(['huge', 'huge.jpg']);
});

test('a revocation that overtakes its grant leaves no access', async () => {
  const { ann, path, setAccess } = await writerOfFolder();
  await ann.put(`${path}/secret`, 'text');
  await setAccess(null);
  for (const delay of [0, 20, 60, 120, 250]) {
    await ann.sh('true');
    const grant = setAccess('write');
    await expect.poll(() => ann.get(`${path}/secret`), { interval: 1 }).toBe('text');
    await new Promise((resolve) => setTimeout(resolve, delay));
    await setAccess(null);
    const look = 'grep -c /spaces/ /proc/self/mountinfo; sudo find /root -name secret';
    expect((await ann.run(look)).stdout).toBe('0\n');
    await grant;
    expect((await ann.run(look)).stdout).toBe('0\n');
  }
});

test('one that was committed when the daemon died is finished at the next start', async () => {
  const own = await ownBerth({ offline: true }).start();
  const { ann, path } = await writerOfFolder(own);
  await ann.startJob();
  const container = await ann.containerId();
  await own.stop('SIGKILL');
  own.query("DELETE FROM members WHERE space_id != 'shared-memory'");

  await own.start({}, 'listening');
  expect(await ann.run(`ls ${path}`)).toMatchObject({
    exit_code: 2,
    notices: [expect.stringContaining(`${path} ended`)],
  });
  expect(await exists(container)).toBe(false);
});
