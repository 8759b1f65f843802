import { expect, test } from 'vitest';
import { putGroup } from '../isolation/support.ts';
import { docker } from '../support/docker.ts';
import { sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({
  env: { BERTH_CONTAINER_MEMORY: '256m', BERTH_CONTAINER_PIDS: '256', BERTH_CONTAINER_CPUS: '0.5' },
});
const pair = () => Promise.all([berth.addUser(), berth.addUser()]);

test('an out-of-memory kill says so, and spares the rest', async () => {
  const ann = await berth.addUser();
  await ann.sh('sleep 600 &');
  const { text, data } = await ann.client.tools.call('execute_cmd', { command: `python3 -c 'b"x" * 2**30'` });
  expect(data).toMatchObject({ exit_code: 137, out_of_memory: true });
  expect(text).toContain('ran out of memory');
  expect(await ann.run('pgrep -cx sleep')).toMatchObject({ stdout: '1\n', out_of_memory: false });
});

test('many small memory hogs do not get the guest killed', async () => {
  const ann = await berth.addUser();
  // Each dd holds its buffer until `all` has no writer, which is when all have filled theirs or were killed.
  const hog = 'dd if=/dev/zero bs=5M count=1 8>&- | { head -c 1 >/dev/null; exec 8>&-; read -u 9; }';
  const result = await ann.run(
    `mkfifo all; exec 8<>all 9<all; for i in $(seq 60); do ${hog} & done; exec 8>&-; wait`,
  );
  expect(result.out_of_memory).toBe(true);
  expect(await ann.sh('echo fine')).toBe('fine');
});

test.each([
  ['in bash', ':(){ :|:& };:'],
  [
    'under sudo and setsid',
    `sudo setsid -f python3 -ISc 'import os, time\nwhile True:\n try: os.fork() or os.setsid()\n except OSError: time.sleep(0.01)'`,
  ],
  [
    'that leaves only zombies',
    `python3 -ISc 'import os, time\nwhile True:\n try: os.fork() or os._exit(0)\n except OSError: time.sleep(0.01)' >/dev/null 2>&1 &`,
  ],
])('a fork bomb %s is ended, and holds up nobody', async (_, bomb) => {
  const [ann, bob] = await pair();
  // The default group would refuse the one in bash before it ran.
  await putGroup(berth, 'unruled', {});
  await berth.admin.users.update(ann.name, { group: 'unruled' });
  await ann.sh('sleep 600 &');
  const notices = [...(await ann.run(bomb)).notices];
  expect(await bob.sh('echo unbothered')).toBe('unbothered');
  await expect
    .poll(async () => notices.push(...(await ann.run('true')).notices) && notices.join())
    .toContain('limit of 256 processes');
  // The killed are listed until init has reaped them.
  await expect.poll(async () => Number(await ann.sh('ps -e | wc -l'))).toBeLessThan(15);
  expect(await ann.sh('pgrep -cx sleep')).toBe('1');
});

test('an output flood holds up nobody, its owner included', async () => {
  const [ann, bob] = await pair();
  const flood = await ann.run('yes', { background: true });
  const unread = ann.client.exec.stream({ command: 'yes' });
  await unread.next();
  await ann.sh('yes >&2 &');
  for (let n = 0; n < 10; n++)
    expect(await Promise.all([ann.sh('echo a'), bob.sh('echo b')])).toEqual(['a', 'b']);
  await unread.return();
  const { data } = await ann.client.tools.call('process', { action: 'kill', process_id: flood.process_id });
  expect(data.truncated).toBe(true);
  expect(data.stdout.length).toBeLessThan(51_000);
});

test("one computer cannot reach another's ports or home", async () => {
  const [ann, bob] = await pair();
  await ann.sh('echo private > secret; python3 -m http.server 8000 >/dev/null 2>&1 &');
  const fetchSecret = `curl -sS --noproxy '*' --max-time 2 http://${await ann.sh('hostname -i')}:8000/secret`;
  await expect.poll(async () => (await ann.run(fetchSecret)).stdout).toBe('private\n');
  expect(await bob.run(fetchSecret)).toMatchObject({ stdout: '', exit_code: 28 });
  expect(await bob.sh('ls ~/secret 2>&1 || true')).toContain('No such file');
});

test('root in a container can make no device node and cannot change the guest', async () => {
  const ann = await berth.addUser();
  expect((await ann.run('sudo mknod disk b 8 0')).stderr).toContain('not permitted');
  expect((await ann.run('sudo touch /opt/berth/main.py')).stderr).toContain('Read-only');
});

test('a search does not swallow the news of a runaway', async () => {
  const ann = await berth.addUser();
  await ann.put('file', 'text');
  const runaway = 'until [ -e go ]; do sleep .05; done; for n in $(seq 300); do sleep 600 & done; wait';
  await ann.run(`sleep 601 & ${runaway}`, { background: true });
  const container = await ann.containerId();
  // From outside, since any command would be given the notice.
  const lives = async () => (await docker('top', container)).includes('sleep 601');
  await expect.poll(lives).toBe(true);
  await ann.put('go', '');
  await expect.poll(lives).toBe(false);
  await ann.tool('grep_files', { pattern: 'text' });
  expect((await ann.run('true')).notices.join()).toContain('limit of 256 processes');
});
