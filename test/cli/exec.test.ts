import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
let ann: Member;
beforeAll(async () => {
  ann = await berth.addUser();
});
const exec = (args, options) => berth.cli(['exec', '--user', ann.name, ...args], options);
const sleepers = async () => (await ann.run('pgrep -cx sleep')).stdout.trim();

test('passes on both streams and the exit code', async () => {
  expect(await exec(['echo out; echo err >&2; exit 7'])).toMatchObject({
    stdout: 'out\n',
    stderr: 'err\n',
    exitCode: 7,
  });
});

test('keeps several words as they are', async () => {
  const flags = ['-w', '/tmp', '-e', 'A=b=c', '--'];
  const { stdout } = await exec([
    ...flags,
    'sh',
    '-c',
    'printf "[%s]" "$PWD" "$A" "$@"',
    'sh',
    'a b',
    '$(id)',
    '',
    '--json',
  ]);
  expect(stdout).toBe('[/tmp][b=c][a b][$(id)][][--json]');
});

test('leaves the command its own flags, with no -- needed', async () => {
  const own = ['-n', '-u', 'bob', '--version', '-h', '--json', '--', 'exec'];
  for (const flags of [
    [],
    ['-nw', '/tmp'],
    ['-w/tmp'],
    ['--workdir=/tmp'],
    ['-e', 'A=1', '--workdir', '/tmp'],
  ]) {
    expect((await exec([...flags, 'printf', '%s ', ...own])).stdout).toBe(`${own.join(' ')} `);
  }
});

test('says so when its input can no longer be passed on', async () => {
  const bob = await berth.addUser();
  const child = berth.cli(['exec', '--user', bob.name, 'cat']);
  child.stdin.write('first\n');
  await once(child.stdout, 'data');
  await berth.admin.users.update(bob.name, { username: 'renamed' });
  child.stdin.write('second\n');
  expect(await child).toMatchObject({ exitCode: 125, stderr: expect.stringContaining('no user named') });
  expect((await exec(['--json', 'cat'], { input: Buffer.of(0xff) })).stdout).toContain('must be UTF-8');
});

test('carries megabytes of binary in and out, byte for byte', async () => {
  const input = randomBytes(20 * 2 ** 20);
  const { stdout, exitCode } = await exec(['cat'], { input, encoding: 'buffer' });
  expect([exitCode, input.equals(stdout)]).toEqual([0, true]);
});

test('streams in both directions while the command runs', async () => {
  const child = exec(['echo ready; read -r name; echo "hello $name"']);
  expect(String(await once(child.stdout, 'data'))).toBe('ready\n');
  child.stdin.write('you\n');
  expect(await child).toMatchObject({ stdout: 'ready\nhello you\n', exitCode: 0 });
});

test('passes on Ctrl-C, even behind input that the command never reads', async () => {
  const child = exec([`trap 'echo caught; exit 5' INT; echo ready; while :; do sleep .05; done`]);
  child.stdin.write(Buffer.alloc(8 * 2 ** 20));
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect(await child).toMatchObject({ stdout: 'ready\ncaught\n', exitCode: 5 });

  const plain = exec(['echo ready; sleep 305']);
  await once(plain.stdout, 'data');
  await expect.poll(sleepers).toBe('1');
  plain.kill('SIGINT');
  expect((await plain).exitCode).toBe(130);
});

test('takes the command with it when killed', async () => {
  const child = exec(['sudo sleep 306']);
  await expect.poll(sleepers).toBe('1');
  child.kill('SIGKILL');
  await child;
  await expect.poll(sleepers).toBe('0');
});

test('has exit codes of its own for a timeout and for a refusal', async () => {
  expect(await exec(['-t', '0.2', 'sleep 60'])).toMatchObject({
    exitCode: 124,
    stderr: expect.stringContaining('timed out'),
  });
  expect(await exec(['-w', 'nowhere', 'true'])).toMatchObject({
    exitCode: 125,
    stderr: expect.stringContaining('/root/nowhere'),
  });
  expect(await berth.cli(['exec', 'true'])).toMatchObject({
    exitCode: 125,
    stderr: expect.stringContaining('--user'),
  });
});

test('with --json prints the reply of the tool', async () => {
  const { stdout, exitCode } = await exec(['--json', 'cat; exit 2'], { input: 'in' });
  expect([exitCode, JSON.parse(stdout).data.stdout]).toEqual([2, 'in']);
});
