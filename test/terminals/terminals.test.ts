import { createHash } from 'node:crypto';
import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createClient } from '../../src/client/index.ts';
import { LIMITS, MIB } from '../../src/core/limits.ts';
import { CLI, type Member } from '../support/berth.ts';
import { Browser, PASSWORD } from '../support/browser.ts';
import { docker } from '../support/docker.ts';
import { ownBerth, refusal, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';
import { dial, openTerminal, PATIENT, watch } from './support.ts';

const berth = sharedBerth();
let alice: Member;
beforeAll(async () => {
  await berth.admin.users.create({ username: 'bob', password: PASSWORD });
  alice = await berth.addUser();
});

const isGone = (member: Member, pid: number) =>
  expect.poll(async () => (await member.run(`kill -0 ${pid}`)).exit_code, PATIENT).toBe(1);

test("a terminal is the user's own bash on a real PTY, with their variables, its size and its exit code", async () => {
  await alice.client.secrets.set('COLOUR', { kind: 'variable', value: 'teal' });
  const terminal = await openTerminal(alice.client, { cols: 300, rows: 30, workdir: '/tmp' });
  terminal.write('echo "$(whoami) $PWD $TERM $COLOUR $(stty size) $$ città [$PAGER] $PATH" > /dev/tty\r');
  const path = await alice.sh('echo $PATH');
  await terminal.shows(`agent /tmp xterm-256color teal 30 300 ${terminal.pid} città [] ${path}`);
  terminal.resize({ cols: 133, rows: 41 });
  terminal.write('stty size; echo last-$((1+1)); exit 7\r');
  expect(await terminal.closed).toBe(7);
  expect(terminal.text()).toMatch(/41 133\s+last-2/);
  await expect(alice.client.terminals.get(terminal.id)).rejects.toMatchObject(refusal('not_found'));
  await expect(alice.client.terminals.create({ workdir: 'absent' })).rejects.toMatchObject(
    refusal('not_found', 'working directory'),
  );
  await expect(alice.client.terminals.create({ cols: 0 })).rejects.toMatchObject(refusal('invalid_input'));
});

test('Ctrl-C ends the program and not the shell, and a large paste arrives whole', async () => {
  const terminal = await openTerminal(alice.client);
  terminal.write(`sh -c 'echo nap-$((1+1)); exec sleep 600'\r`);
  await terminal.shows('nap-2');
  terminal.write('\x03');
  await terminal.shows('^C');
  const paste = Buffer.alloc(2 * MIB, 'pasted é\n');
  terminal.write(`echo code-$?; stty raw -echo; echo go-$((1+1)); head -c ${paste.length} | md5sum\r`);
  await terminal.shows('code-130');
  await terminal.shows('go-2');
  terminal.write(paste);
  await terminal.shows(createHash('md5').update(paste).digest('hex'));
});

test('a viewer that falls behind slows the program, holds up no command, and loses nothing', async () => {
  const { id } = await alice.client.terminals.create();
  let catchUp: () => void;
  const behind = new Promise<void>((resolve) => {
    catchUp = resolve;
  });
  let zeros = 0;
  const terminal = alice.client.terminals.attach(id, {
    WebSocket,
    onData(data) {
      zeros += data.filter((byte) => byte === 0).length;
      return behind;
    },
  });
  terminal.write(`head -c ${12 * MIB} /dev/zero; exit\r`);
  await expect.poll(() => zeros, PATIENT).toBeGreaterThan(MIB / 4);
  for (let before = -1; before !== zeros; await sleep(300)) before = zeros;
  expect(await alice.sh('pgrep -cx head')).toBe('1');
  catchUp();
  expect(await terminal.closed).toBe(0);
  expect(zeros).toBe(12 * MIB);
});

test('a paste larger than every buffer does not lock up with a paused viewer', async () => {
  const { id } = await alice.client.terminals.create();
  const headers = { authorization: `Bearer ${berth.key}`, 'x-berth-user': alice.name };
  const { socket, shows } = await dial(`${berth.url}/v1/terminals/${id}/socket`, headers);
  socket.send(Buffer.from(`stty raw -echo; echo go-$((1+1)); head -c ${4 * MIB}; echo end-$((1+1))\r`));
  await shows('go-2');
  socket.send('{"type":"pause"}');
  for (let piece = 0; piece < 16; piece++) socket.send(Buffer.alloc(MIB / 4, 'x'));
  socket.send('{"type":"resume"}');
  await shows('end-2');
});

test('files go both ways whole while a terminal is open', async () => {
  await openTerminal(alice.client);
  const content = 'a line of text\n'.repeat(300_000);
  await alice.put('/tmp/large.txt', content);
  expect((await alice.get('/tmp/large.txt')) === content).toBe(true);
});

test('attaching again shows the scrollback and takes over, for the owner alone', async () => {
  const first = await openTerminal(alice.client);
  first.write('kept=yes; echo before-$((1+1))\r');
  await first.shows('before-2');
  const second = watch(alice.client, first.id);
  await expect(first.closed).rejects.toMatchObject(refusal('conflict', 'somewhere else'));
  await second.shows('before-2');
  second.write('echo kept-$kept\r');
  await second.shows('kept-yes');

  await expect(watch(berth.as('bob'), first.id).closed).rejects.toMatchObject(refusal('not_found'));
  await expect(berth.as('bob').terminals.close(first.id)).rejects.toMatchObject(refusal('not_found'));
  second.write("trap '' HUP; echo deaf-$((1+1)); while :; do sleep 1; done\r");
  await second.shows('deaf-2');
  await alice.client.terminals.close(first.id);
  await expect(second.closed).rejects.toMatchObject(refusal('not_found', 'closed'));
  await isGone(alice, first.pid);
});

test('after 30 dropped terminals the next one opens, and only terminals in use fill the cap', async () => {
  const { terminals } = alice.client;
  const inUse = [await openTerminal(alice.client)];
  for (let count = 0; count < 30; count++) await terminals.create();
  const open = (await terminals.list()).terminals;
  expect(open).toHaveLength(LIMITS.terminalsPerUser);
  expect(open[0]).toMatchObject({ id: inUse[0].id, attached: true });
  await expect.poll(() => alice.sh("pgrep -cfx 'bash -i'"), PATIENT).toBe(String(LIMITS.terminalsPerUser));

  for (const { id } of open.slice(1)) await watch(alice.client, id).shows('$ ');
  await expect(terminals.create()).rejects.toMatchObject(refusal('rate_limited', 'Close one'));
  for (const { id } of open) await terminals.close(id);
});

test('a sealed computer has terminals, and an abandoned one is hung up on, but not its nohup job', async () => {
  const brief = await ownBerth({ offline: true }).start({ BERTH_TERMINAL_KEEP_SECONDS: '5' });
  await brief.admin.groups.set('sealed', { profile: 'sealed' });
  await brief.admin.users.create({ username: 'sam', group: 'sealed' });
  const client = brief.as('sam');
  const [watched, dropped] = [await openTerminal(client), await openTerminal(client)];
  dropped.write('nohup sleep 500 >/dev/null 2>&1 & sleep 501 & grep CapEff /proc/self/status; tty\r');
  await dropped.shows('CapEff:\t0000000000000000\r\n/dev/pts/');
  dropped.detach();
  const sleepers = async () =>
    (await client.tools.call('execute_cmd', { command: 'pgrep -ax sleep' })).data.stdout;
  await expect.poll(sleepers, { interval: 250 }).toMatch(/^\d+ sleep 500\n$/);
  expect((await client.terminals.list()).terminals).toMatchObject([{ id: watched.id }]);

  await brief.stop();
  await expect(watched.closed).rejects.toMatchObject({
    code: expect.stringMatching(/interrupted|unreachable/),
  });
});

test("a group's rules for the surface hold, also for an open terminal, and so does a deactivation", async () => {
  const member = await memberOf(berth, { rules: [{ effect: 'ask', surface: ['terminal'] }] });
  await expect(member.client.terminals.create()).rejects.toMatchObject(refusal('approval_required'));
  await berth.admin.groups.set(member.name, {});
  const terminal = await openTerminal(member.client);
  await berth.admin.groups.set(member.name, {
    rules: [{ effect: 'deny', tool: ['execute_cmd'], surface: ['terminal'] }],
  });
  await expect(terminal.closed).rejects.toMatchObject(refusal('forbidden', 'security group'));
  await expect(member.client.terminals.create()).rejects.toMatchObject(refusal('forbidden'));
  await isGone(member, terminal.pid);

  await berth.admin.groups.set(member.name, {});
  const next = await openTerminal(member.client);
  await berth.admin.users.update(member.name, { active: false });
  await expect(next.closed).rejects.toMatchObject({ code: expect.stringMatching(/forbidden|interrupted/) });
});

test('a recreate waits for an open terminal', async () => {
  const member = await berth.addUser();
  const terminal = await openTerminal(member.client);
  const container = await member.containerId();
  await docker('network', 'disconnect', `berth-${berth.installation()}-internet`, container);
  expect(await member.client.runtime.ensure()).toMatchObject({ action: 'reused' });
  expect((await member.client.runtime.status()).pending).toHaveLength(1);
  terminal.write('exit\r');
  expect(await terminal.closed).toBe(0);
  // Not by logins, each of which runs a command and so keeps the computer busy.
  await expect
    .poll(async () => (await member.client.runtime.status()).container_id)
    .toSatisfy((id) => id && id !== container);
});

test("an app's client attaches for its user, whatever their id, until its signal aborts", async () => {
  const { key } = await berth.admin.keys.create({ name: 'app', scopes: ['act_for_users'] });
  const stop = new AbortController();
  const terminal = await openTerminal(
    createClient({ url: berth.url, key, appUserId: 'zoë+1?&', signal: stop.signal }),
  );
  stop.abort();
  await expect(terminal.closed).rejects.toMatchObject({ name: 'AbortError' });
});

test('a revoked key closes its socket', async () => {
  const { id, key } = await berth.admin.keys.create({ name: 'laptop', user: alice.name });
  const terminal = await openTerminal(createClient({ url: berth.url, key }));
  await berth.fetch('DELETE', `/v1/keys/${id}`);
  await expect(terminal.closed).rejects.toMatchObject(refusal('unauthenticated', 'revoked'));
});

test('a cookie opens a socket only from the exact origin, and until the sign-out', async () => {
  const browser = await new Browser(berth).signIn('bob');
  const { body } = await browser.send('POST', '/v1/terminals');
  const url = `${berth.url}/v1/terminals/${body.id}/socket`;
  const { cookie } = browser;
  await expect(dial(url, { cookie })).rejects.toThrow('403');
  await expect(dial(url, { cookie, origin: 'http://127.0.0.1:1' })).rejects.toThrow('403');
  await expect(dial(url)).rejects.toThrow('401');
  const page = await dial(url, { cookie, origin: berth.url });
  await page.shows('$ ');
  await browser.send('POST', '/v1/sign-out');
  expect(await page.closed).toBe(4001);
});

test("Open WebUI's terminal: the key in the first frame, its close codes, and the size of a message", async () => {
  const { key } = await berth.admin.keys.create({ name: 'webui', scopes: ['act_for_users'] });
  const headers = { authorization: `Bearer ${key}`, 'x-user-id': 'id-1' };
  const call = async (method, path = '') =>
    (await berth.fetch(method, `/open-terminal/api/terminals${path}`, { headers })).json();
  const made = await call('POST');
  expect(made).toMatchObject({
    id: expect.any(String),
    created_at: expect.any(String),
    pid: expect.any(Number),
  });
  expect([await call('GET'), await call('GET', `/${made.id}`)]).toEqual([[made], made]);
  const connect = async (id, frame, user = 'id-1') => {
    const url = `${berth.url}/open-terminal/api/terminals/${id}?user_id=${user}`;
    const peer = await dial(url, { host: 'host.docker.internal:7420' });
    peer.socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
    return peer;
  };
  const auth = { type: 'auth', token: key };
  expect(await (await connect(made.id, { ...auth, token: 'berth_wrong' })).closed).toBe(4001);
  expect(await (await connect(made.id, 'not json')).closed).toBe(4001);
  expect(await (await connect('absent', auth)).closed).toBe(4004);
  expect(await (await connect(made.id, auth, 'id-2')).closed).toBe(4004);

  const { socket, shows, closed } = await connect(made.id, auth);
  for (const frame of ['{"type":"ping"}', '{', '{"type":"resize","cols":91,"rows":17}']) socket.send(frame);
  socket.send(Buffer.from('stty size\r'));
  await shows('17 91');
  socket.send(Buffer.alloc(LIMITS.messageBytes + 1));
  expect(await closed).toBe(1009);
  await call('DELETE', `/${made.id}`);
  expect(await call('GET')).toEqual([]);
});

test("Open WebUI's terminal starts in its chat's folder, or in the home once that is gone", async () => {
  const post = async (chat, path, body) => {
    const headers = { 'x-berth-user': alice.name, 'x-session-id': chat };
    return (await berth.fetch('POST', `/open-terminal${path}`, { headers, body })).json();
  };
  const startsIn = async (chat) => alice.sh(`readlink /proc/${(await post(chat, '/api/terminals')).pid}/cwd`);
  const home = await alice.sh('mkdir thesis; pwd');
  await post('chat-1', '/files/cwd', '{"path":"thesis"}');
  expect([await startsIn('chat-1'), await startsIn('chat-2')]).toEqual([`${home}/thesis`, home]);
  await alice.sh('rmdir thesis');
  expect(await startsIn('chat-1')).toBe(home);
});

test('a terminal that has ended leaves no listener on its signal', async () => {
  const { signal } = new AbortController();
  const terminal = alice.client.terminals.attach('absent', { WebSocket, signal, onData() {} });
  await expect(terminal.closed).rejects.toMatchObject(refusal('not_found'));
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('a request that offers another upgrade keeps its body', async () => {
  const headers = { authorization: `Bearer ${berth.key}`, 'x-berth-user': alice.name, origin: undefined };
  const java = new Browser(berth, { ...headers, connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c' });
  const { body } = await java.send('POST', '/v1/tools/execute_cmd', { command: 'echo hi' });
  expect(body.data.stdout).toBe('hi\n');
});

test('berth shell passes keys and the exit code through, and needs a terminal', async () => {
  const refused = await berth.cli(['shell', '--user', alice.name]);
  expect(refused).toMatchObject({ exitCode: 255, stderr: expect.stringContaining('berth exec') });

  const { shell } = await startShell();
  shell.stdin.write('echo sum-$((20+22)); exit 9\r');
  expect(await shell).toMatchObject({ exitCode: 9, stdout: expect.stringContaining('sum-42') });
});

test('~. leaves berth shell even when Berth no longer answers', async () => {
  const { shell } = await startShell();
  process.kill(berth.pid, 'SIGSTOP');
  onTestFinished(() => void process.kill(berth.pid, 'SIGCONT'));
  shell.stdin.write('~.');
  await expect.poll(() => shell.exitCode, PATIENT).toBe(0);
  expect((await shell).stdout).toContain('--attach');
});

async function startShell() {
  const onPty = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const words = [process.execPath, CLI, 'shell', '--user', alice.name, '--data-dir', berth.dataDir];
  const shell = execa('python3', ['-c', onPty, ...words], { reject: false });
  let screen = '';
  shell.stdout.on('data', (data) => {
    screen += data;
  });
  await expect.poll(() => screen, PATIENT).toContain('$ ');
  return { shell };
}
