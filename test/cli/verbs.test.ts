import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const json = async (...args) => JSON.parse((await berth.cli([...args, '--json'])).stdout);

test('a user is added, listed, renamed, deactivated and deleted', async () => {
  expect(await berth.cli(['user', 'add', 'Ann'])).toMatchObject({
    exitCode: 0,
    stdout: 'Added ann (operator), in the group default.\n',
  });
  expect(await json('user', 'rename', 'ann', 'anna')).toMatchObject({ username: 'anna' });
  expect(await json('computer', 'recreate', '--user', 'anna')).toMatchObject({
    reasons: ['a recreate was asked for'],
  });
  expect(await json('computer', 'status', '--user', 'anna')).toMatchObject({ state: 'running' });
  expect(await json('user', 'role', 'anna', 'viewer')).toMatchObject({ role: 'viewer' });
  await berth.cli(['user', 'deactivate', 'anna']);
  expect((await berth.cli(['user', 'list'])).stdout).toMatch(
    /^USERNAME +ROLE +GROUP +STATE +ID\nanna +viewer +default +deactivated +\w+\n$/,
  );
  expect((await berth.cli(['user', 'delete', 'anna'])).exitCode).toBe(0);
  expect(await json('user', 'list')).toEqual({ users: [] });
});

test('a key made on the box works from anywhere, until it is revoked', async () => {
  const bob = await berth.addUser();
  const key = (await berth.cli(['key', 'add', 'laptop', '--user', bob.name])).stdout.trim();
  const env = { BERTH_DATA_DIR: scratchFolder(), BERTH_URL: berth.url, BERTH_API_KEY: key };
  expect((await berth.cli(['exec', 'whoami'], { env })).stdout).toBe('agent\n');
  await berth.cli(['key', 'revoke', (await json('key', 'list')).keys[0].id]);
  expect((await berth.cli(['exec', 'whoami'], { env })).stderr).toContain('revoked');
});

test('exit codes tell a refusal from bad usage and from no daemon', async () => {
  expect(await berth.cli(['user', 'delete', 'nobody'])).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining('"nobody"'),
  });
  expect(await json('user', 'delete', 'nobody')).toMatchObject({ error: { code: 'not_found' } });
  expect(await berth.cli(['usr'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Did you mean user?'),
  });
  expect(await berth.cli(['user', 'list', '--data-dir', scratchFolder()])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('berth serve'),
  });
  expect(await berth.cli(['--help'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('First steps'),
  });
});

test("the box's own key goes to its own daemon alone", async () => {
  const heard = vi.fn((_, response) => response.end());
  const other = createServer(heard).listen(0, '127.0.0.1');
  onTestFinished(() => other.close());
  await once(other, 'listening');
  const result = await berth.cli(['user', 'list'], {
    env: { BERTH_URL: `http://127.0.0.1:${other.address().port}` },
  });
  expect(result.stderr).toContain('BERTH_API_KEY');
  expect(heard).not.toHaveBeenCalled();
  expect((await berth.cli(['user', 'list'], { env: { BERTH_URL: berth.url } })).exitCode).toBe(0);
});
