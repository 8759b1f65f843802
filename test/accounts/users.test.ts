import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const exists = async (container) =>
  (await docker('ps', '--all', '--quiet', `--filter=id=${container}`)) !== '';

async function ownClient(user) {
  const { key } = await berth.admin.keys.create({ name: 'own', user: user.name });
  return createClient({ url: berth.url, key });
}

test('a username is lower-cased and unique, and a password is stored only as its hash', async () => {
  const made = await berth.admin.users.create({ username: 'Ann.B', password: 'correct horse' });
  expect(made).toEqual({
    id: expect.any(String),
    username: 'ann.b',
    role: 'operator',
    group: 'default',
    active: true,
    created_at: expect.any(String),
  });
  expect((await berth.admin.users.list()).users).toContainEqual(made);
  expect(berth.query("SELECT password_hash AS hash FROM users WHERE username = 'ann.b'")[0].hash).toMatch(
    /^\$argon2id\$/,
  );
  await expect(berth.admin.users.create({ username: 'ANN.b' })).rejects.toMatchObject(
    refusal('conflict', 'ann.b'),
  );
});

test.each(['', '-a', '.a', 'a/b', 'a b', 'a\n', 'é', 'a'.repeat(33), 'shared', 'Builtin', 'README.md'])(
  '%j is no username',
  async (username) => {
    await expect(berth.admin.users.create({ username })).rejects.toMatchObject(
      refusal('invalid_input', 'username'),
    );
  },
);

test('a rename keeps the home, the keys and the running processes', async () => {
  const user = await berth.addUser();
  const own = await ownClient(user);
  await user.sh('echo kept > file; sleep 600 & until pgrep -x sleep; do :; done');
  await berth.admin.users.update(user.name, { username: 'renamed' });
  await expect(user.run('true')).rejects.toMatchObject(refusal('not_found'));
  expect((await own.tools.call('execute_cmd', { command: 'cat file; pgrep -cx sleep' })).data.stdout).toBe(
    'kept\n1\n',
  );
  await expect(
    berth.admin.users.update((await berth.addUser()).name, { username: 'renamed' }),
  ).rejects.toMatchObject(refusal('conflict'));
});

test('deactivation ends the container before it returns, and can be undone', async () => {
  const user = await berth.addUser();
  const own = await ownClient(user);
  const container = await user.containerId();
  const running = user.run('echo kept > file; sleep 600').catch((error) => error);
  await user.sh('until [ -e file ]; do sleep .02; done');

  expect(await berth.admin.users.update(user.name, { active: false })).toMatchObject({
    active: false,
    pending: [],
  });
  expect(await exists(container)).toBe(false);
  expect(await running).toMatchObject(refusal('interrupted', 'deactivated'));
  await expect(own.me()).rejects.toMatchObject(refusal('unauthenticated', 'deactivated'));
  await expect(user.run('true')).rejects.toMatchObject(refusal('forbidden', 'deactivated'));

  await berth.admin.users.update(user.name, { active: true });
  expect(await user.sh('cat file')).toBe('kept');
});

test('becoming a viewer ends the processes that could write', async () => {
  const user = await berth.addUser();
  await user.sh('sleep 600 &');
  const container = await user.containerId();
  await berth.admin.users.update(user.name, { role: 'viewer' });
  expect(await exists(container)).toBe(false);
  await expect(user.run('true')).rejects.toMatchObject(refusal('forbidden', 'viewer'));
  await berth.admin.users.update(user.name, { role: 'operator' });
  expect(await user.run('touch file')).toMatchObject({ exit_code: 0 });
});

test('deleting moves the home to the trash, and the same name starts afresh', async () => {
  const user = await berth.addUser();
  const own = await ownClient(user);
  await user.sh('echo precious > file');
  await berth.admin.users.delete(user.name);

  const trashed = join(berth.dataDir, 'trash', `user-${user.id}`);
  expect(readFileSync(join(trashed, 'home/file'), 'utf8')).toBe('precious\n');
  expect(JSON.parse(readFileSync(join(trashed, 'deleted.json'), 'utf8')).name).toBe(user.name);
  const namesake = await berth.addUser(user.name);
  expect((await namesake.run('cat file')).exit_code).toBe(1);
  await expect(own.me()).rejects.toMatchObject(refusal('unauthenticated'));
});
