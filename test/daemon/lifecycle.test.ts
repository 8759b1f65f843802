import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { docker, labelled } from '../support/docker.ts';
import { ownBerth, refusal, scratchFolder } from '../support/fixtures.ts';

const state = (container) => docker('inspect', '--format={{.State.Status}}', container);

test('a first start ends with the address and a command to try', async () => {
  const berth = await ownBerth().start();
  expect(berth.output).toContain(`Berth is ready at ${berth.url}`);
  await expect.poll(() => berth.output).toMatch(/berth .*user add alice\n.*exec --user alice/);
  expect(statSync(berth.dataDir).mode & 0o777).toBe(0o700);
  expect(statSync(join(berth.dataDir, 'cli.key')).mode & 0o777).toBe(0o600);
});

test('shutdown gives programs a grace and stops every container; boot starts them again', async () => {
  const berth = await ownBerth().start();
  const [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
  await ann.sh(
    `(trap 'sleep .2; echo saved > state; exit' TERM; touch set; sleep 600 & wait) & until [ -e set ]; do :; done`,
  );
  await bob.sh(`(trap '' TERM; sleep 600) &`);
  await bob.sh(
    `sudo setsid -f bash -c "trap 'echo saved > root-state; exit' TERM; touch set; sleep 600 & wait"; until [ -e set ]; do :; done`,
  );
  const containers = await Promise.all([ann.containerId(), bob.containerId()]);

  expect(await berth.stop('SIGINT')).toBe(0);
  expect(await Promise.all(containers.map(state))).toEqual(['exited', 'exited']);
  expect(readFileSync(join(ann.home, 'state'), 'utf8')).toBe('saved\n');
  expect(readFileSync(join(bob.home, 'root-state'), 'utf8')).toBe('saved\n');

  await berth.start({ BERTH_CONTAINER_MEMORY: '1g' });
  await expect.poll(() => Promise.all(containers.map(state))).toEqual(['running', 'running']);
  expect(await docker('inspect', '--format={{.HostConfig.Memory}}', containers[0])).toBe(String(2 ** 30));
});

test('after a crash containers are adopted with their jobs, and commands that lost their caller end', async () => {
  const berth = await ownBerth().start();
  const ann = await berth.addUser();
  const { process_id } = await ann.run('echo early; read; echo late', { background: true });
  const foreground = ann.run('sleep 304').catch((error) => error.code);
  await expect.poll(async () => (await ann.run('pgrep -cx sleep')).stdout).toBe('1\n');
  const container = await ann.containerId();

  await berth.stop('SIGKILL');
  expect(await foreground).toBe('unreachable');
  await berth.start();
  expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused', container_id: container });
  const first = await ann.client.tools.call('process', { action: 'write', process_id, input: '\n' });
  const rest = await ann.client.tools.call('process', { action: 'wait', process_id });
  expect(first.data.stdout + rest.data.stdout).toBe('early\nlate\n');
  await expect.poll(async () => (await ann.run('pgrep -cx sleep')).stdout).toBe('0\n');
});

test('boot finishes a deactivation that a crash cut short', async () => {
  const berth = await ownBerth({ offline: true }).start();
  await (await berth.addUser()).sh('sleep 600 &');
  await berth.stop('SIGKILL');
  berth.query('UPDATE users SET active = 0');
  await berth.start();
  expect(await labelled('container', berth.installation())).toEqual([]);
});

test('boot moves to the trash what was deleted, and never what the database merely does not know', async () => {
  const berth = await ownBerth({ offline: true }).start();
  const [deleted, unknown] = await Promise.all([berth.addUser(), berth.addUser()]);
  await berth.stop('SIGKILL');
  berth.query('DELETE FROM users');
  berth.query(`INSERT INTO discards VALUES ('${deleted.id}', 'user', 'ann', '')`);
  await berth.start();
  expect(readdirSync(join(berth.dataDir, 'trash'))).toEqual([`user-${deleted.id}`]);
  expect(readdirSync(join(berth.dataDir, 'users'))).toEqual([unknown.id]);

  await berth.stop();
  const database = join(berth.dataDir, 'system.db');
  renameSync(database, `${database}.away`);
  const refused = await berth.cli(['serve']);
  renameSync(`${database}.away`, database);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('system.db is missing') });
});

test('another installation and a look-alike container are never touched', async () => {
  const [one, two] = await Promise.all([ownBerth().start(), ownBerth().start()]);
  const [ann, otherAnn] = await Promise.all([one.addUser('ann'), two.addUser('ann')]);
  await otherAnn.sh('sleep 600 &');
  const { container: name } = await ann.client.runtime.ensure();
  const { image } = await one.admin.image.status();

  await one.stop();
  await docker('rm', name);
  const lookAlike = await docker('run', '--detach', `--name=${name}`, '--init', image, 'sleep', '600');
  onTestFinished(() => docker('rm', '--force', lookAlike));
  await one.start();
  await expect(ann.run('true')).rejects.toMatchObject(refusal('conflict', "not Berth's"));
  await one.admin.users.delete('ann');
  await one.stop();

  expect(await state(lookAlike)).toBe('running');
  expect(await otherAnn.sh('pgrep -cx sleep')).toBe('1');
});

test('40 users all work, and leave no container or network when deleted', async () => {
  const berth = await ownBerth().start();
  // In turn: the engine can miscount containers that join a network at once, and then refuses to remove it.
  const users = [];
  while (users.length < 40) {
    users.push(await berth.addUser());
    await users.at(-1).containerId();
  }
  expect(await Promise.all(users.map((user) => user.sh(`echo ${user.name}`)))).toEqual(
    users.map(({ name }) => name),
  );
  for (const { name } of users) await berth.admin.users.delete(name);
  expect(await labelled('container', berth.installation())).toEqual([]);
  expect(await labelled('network', berth.installation())).toEqual([]);
});

test('a user deleted while their container is being made leaves nothing', async () => {
  const berth = await ownBerth().start();
  await berth.admin.users.delete((await berth.addUser()).name);
  expect(await labelled('container', berth.installation())).toEqual([]);
  expect(await labelled('network', berth.installation())).toEqual([]);
});

test('the data folder may have commas, colons and quotes in its name', async () => {
  const dataDir = join(scratchFolder(), 'a,b: "città"');
  const ann = await (await ownBerth({ dataDir }).start()).addUser();
  await ann.sh('echo here > file');
  expect(readFileSync(join(ann.home, 'file'), 'utf8')).toBe('here\n');
  expect((await ann.client.runtime.ensure()).action).toBe('reused');
});

test('serve exits with the cause and the fix when it cannot start', async () => {
  const berth = await ownBerth().start();
  const elsewhere = scratchFolder();
  const serve = (env) => berth.cli(['serve'], { env: { BERTH_DATA_DIR: elsewhere, ...env } });
  const failure = (exitCode, words) => ({ exitCode, stderr: expect.stringMatching(words) });

  expect(await berth.cli(['serve'])).toMatchObject(failure(1, /Another Berth/));
  expect(await serve({ BERTH_PORT: new URL(berth.url).port })).toMatchObject(
    failure(1, /Another program has that port/),
  );
  expect(await serve({ DOCKER_HOST: `unix://${elsewhere}/none.sock` })).toMatchObject(
    failure(3, /Cause: .*none\.sock.*Fix: start/s),
  );
  expect(await serve({ PATH: elsewhere })).toMatchObject(
    failure(3, /not installed.*apt-get install docker\.io/s),
  );
  writeFileSync(join(elsewhere, 'berth.yaml'), 'image_varient: base');
  expect(await serve()).toMatchObject(failure(1, /image_varient.*did you mean "image_variant"/));
});
