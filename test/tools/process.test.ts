import { expect, test } from 'vitest';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });

async function start(command, more = {}) {
  const user = await berth.addUser();
  const started = await user.run(command, { background: true, ...more });
  const act = async (action, input = {}) =>
    (await user.client.tools.call('process', { action, process_id: started.process_id, ...input })).data;
  return { user, started, act };
}

test('a background command is listed, fed, read once and waited for', async () => {
  const { started, act } = await start('while read -r line; do echo "got $line"; done; exit 4');
  expect(started).toMatchObject({ exit_code: null, running: true, process_id: expect.any(String) });
  expect((await act('list')).processes).toMatchObject([{ process_id: started.process_id, running: true }]);

  let heard = (await act('write', { input: 'one\n' })).stdout;
  await expect.poll(async () => (heard += (await act('read')).stdout)).toBe('got one\n');
  expect(await act('wait', { timeout: 0.1 })).toMatchObject({ stdout: '', running: true, timed_out: false });

  const last = await act('write', { input: 'two\n', close_stdin: true });
  const end = await act('wait');
  expect(last.stdout + end.stdout).toBe('got two\n');
  expect(end).toMatchObject({ exit_code: 4, running: false });
  await expect(act('write', { input: 'x' })).rejects.toMatchObject(refusal('conflict', 'no more input'));
});

test('a character split across two reads stays whole', async () => {
  const { user, act } = await start(String.raw`printf 'a\xe2\x82'; touch half; read; printf '\xac'`);
  await user.sh('until [ -e half ]; do sleep .02; done');
  const pieces = [await act('read'), await act('write', { input: '\n' }), await act('wait')];
  expect(pieces.map(({ stdout }) => stdout).join('')).toBe('a€');
});

test('kill ends the tree, even after the shell has gone', async () => {
  const { user, act } = await start('sudo setsid -f sleep 303');
  expect((await act('wait')).exit_code).toBe(0);
  // By its command line, since a process that has ended keeps its name until init reaps it.
  const sleepers = async () => (await user.run("pgrep -cfx 'sleep 303'")).stdout;
  await expect.poll(sleepers).toBe('1\n');
  await act('kill');
  expect(await sleepers()).toBe('0\n');
});

test('a timeout applies in the background when one is given', async () => {
  const { act } = await start('sleep 60', { timeout: 0.2 });
  expect(await act('wait')).toMatchObject({ timed_out: true, running: false, exit_code: null });
});

test('another user cannot see a process, and an unknown id says what to do', async () => {
  const { started } = await start('sleep 60');
  const { client } = await berth.addUser();
  expect((await client.tools.call('process', { action: 'list' })).data.processes).toEqual([]);
  await expect(
    client.tools.call('process', { action: 'kill', process_id: started.process_id }),
  ).rejects.toMatchObject(refusal('not_found', '"list"'));
});

test('at the limit a finished command makes room, and a running one does not', async () => {
  const { user, act } = await start('read');
  for (let n = 1; n < 64; n++) await user.run('read', { background: true });
  await expect(user.run('read', { background: true })).rejects.toMatchObject(
    refusal('rate_limited', 'Kill one'),
  );
  await act('kill');
  expect((await user.run('read', { background: true })).running).toBe(true);
});
