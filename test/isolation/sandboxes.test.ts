import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { calling } from './support.ts';

const berth = sharedBerth();
const listed = async (member) => (await member.client.sandboxes.list()).sandboxes;
const exists = async (id: string) => (await docker('ps', '--all', '--quiet', `--filter=name=${id}`)) !== '';

function defineAgent(id: string, frontMatter: string): void {
  mkdirSync(join(berth.dataDir, 'agents', id), { recursive: true });
  const body = '<!-- SANDBOX_COMMANDS -->\n<!-- MEMORY -->';
  writeFileSync(
    join(berth.dataDir, 'agents', id, 'AGENT.md'),
    `\ufeff---\r\n${frontMatter}\r\n---\r\n${body}`,
  );
}

test('with no workspace, neither its shell nor its file tools have anything of the user', async () => {
  const ann = await berth.addUser();
  await ann.put('diary', 'private');
  await ann.put('user-memory/note.md', 'private');
  await ann.sh('echo private > /usr/local/bin/tool');
  const boxed = calling(ann, { sandbox: 'on', conversation: 'one' });

  expect(
    await boxed.sh(
      'grep -rls ^private ~ /usr/local; ls /sys/class/net; sudo true 2>/dev/null || echo sealed',
    ),
  ).toBe('lo\nsealed');
  for (const path of ['diary', 'user-memory/note.md'])
    await expect(boxed.get(path)).rejects.toMatchObject(refusal('not_found'));
  expect((await boxed.tool('memory_search', { query: 'private' })).hits).toEqual([]);
  expect((await boxed.tool('grep_files', { pattern: '^private' })).matches).toEqual([]);

  await boxed.tool('write_file', { path: 'made/here', content: 'scratch' });
  expect([await boxed.sh('cat made/here'), await boxed.list('made')]).toEqual(['scratch', ['made/here']]);
  expect(existsSync(join(ann.home, 'made'))).toBe(false);
  await expect(boxed.tool('project', { action: 'create', name: 'x' })).rejects.toMatchObject(
    refusal('forbidden', 'beyond a sandbox'),
  );

  const [{ id }] = await listed(ann);
  const limits = await docker(
    'inspect',
    '--format={{.HostConfig.Memory}} {{.HostConfig.NanoCpus}}',
    `berth-${berth.installation()}-${id}`,
  );
  expect(limits).toBe(`${512 * 2 ** 20} 1000000000`);
  await ann.client.sandboxes.delete(id);
  expect([await exists(id), (await boxed.run('cat made/here')).exit_code]).toEqual([false, 1]);
});

test("an agent's sandbox reads and cannot write, and a call cannot get out of it", async () => {
  defineAgent('reader', 'Sandbox:\r\n  scope: agent\r\n  workspace: ro');
  defineAgent('muddled', 'sandbox: readonly');
  const ann = await berth.addUser();
  await ann.put('diary', 'private');
  const reader = calling(ann, { agent: 'Reader' });
  expect(await reader.run('cat diary; touch diary')).toMatchObject({
    stdout: 'private',
    stderr: expect.stringContaining('Read-only'),
  });
  await reader.sh('ln -s /root/diary /tmp/link');
  for (const path of ['diary', '/tmp/link', 'user-memory/a.md'])
    await expect(reader.put(path, 'x')).rejects.toMatchObject(refusal('read_only'));
  for (const sandbox of ['off', 'workspace=rw'])
    await expect(calling(ann, { agent: 'reader', sandbox }).run('true')).rejects.toMatchObject(
      refusal('forbidden'),
    );
  await expect(calling(ann, { agent: 'muddled' }).run('true')).rejects.toMatchObject(
    refusal('invalid_input', 'is broken'),
  );
  const reply = await berth.fetch('GET', '/v1/prompt?agent=reader', {
    headers: { 'x-berth-user': ann.name },
  });
  expect((await reply.json()).prefix).toContain('cannot change them');

  const fromCli = await berth.cli(['exec', '-u', ann.name, '--sandbox', 'workspace=ro', '-n', 'rm diary']);
  expect(fromCli.stderr).toContain('Read-only');

  const { process_id } = await reader.run('cat', { background: true });
  await reader.client.exec.write(process_id, Buffer.from('typed'));
  await expect(ann.client.exec.signal(process_id, 'SIGTERM')).rejects.toMatchObject(refusal('not_found'));
  await expect
    .poll(async () => (await reader.tool('process', { action: 'read', process_id })).stdout)
    .toBe('typed');
  await reader.client.exec.signal(process_id, 'SIGTERM');
  expect((await reader.tool('process', { action: 'wait', process_id })).exit_code).toBe(143);
});

test('scopes decide who shares one, never across users, and the oldest idle one makes room', async () => {
  const [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
  const use = (member, scope, agent, conversation) =>
    calling(member, { sandbox: `scope=${scope}, workspace=ro`, agent, conversation }).list('~');
  const busy = calling(ann, { sandbox: 'scope=shared, workspace=ro' });
  const job = await busy.startJob();
  for (const scope of ['shared', 'agent', 'conversation'])
    for (const agent of ['a', 'b'])
      for (const conversation of ['1', '2']) await use(ann, scope, agent, conversation);
  const before = await listed(ann);
  expect(before.map(({ scope }) => scope[0]).join('')).toBe('saacccc');
  await use(bob, 'shared');
  expect(before.map(({ id }) => id)).not.toContain((await listed(bob))[0].id);
  await expect(bob.client.sandboxes.delete(before[0].id)).rejects.toMatchObject(refusal('not_found'));
  await expect(use(ann, 'conversation')).rejects.toMatchObject(
    refusal('invalid_input', 'X-Berth-Conversation'),
  );

  for (const conversation of ['3', '4']) await use(ann, 'conversation', 'a', conversation);
  const after = (await listed(ann)).map(({ id }) => id);
  expect([after.length, after.includes(before[1].id), await job.isRunning()]).toEqual([8, false, true]);
});

test('a grant reaches a sandbox, a revocation ends those that hold it, and deactivation ends all', async () => {
  const ann = await berth.addUser();
  const [writer, empty] = ['rw', 'none'].map((workspace) =>
    calling(ann, { sandbox: `scope=shared, workspace=${workspace}` }),
  );
  const jobs = await Promise.all([writer.startJob(), empty.startJob()]);
  const running = () => Promise.all(jobs.map((job) => job.isRunning()));
  const family = await berth.addFolder([[ann, 'write']]);
  await writer.sh(`echo hi > ${family}/a`);
  expect([await ann.sh(`cat ${family}/a`), await running()]).toEqual(['hi', [true, true]]);

  const { id } = (await listed(ann)).find(({ workspace }) => workspace === 'rw');
  await berth.admin.folders.setMember(family.split('/')[1], ann.name, null);
  expect(await exists(id)).toBe(false);
  expect([await writer.sh('ls shared'), await running()]).toEqual(['README.md', [false, true]]);

  const all = await listed(ann);
  await berth.admin.users.update(ann.name, { active: false });
  for (const sandbox of all) expect(await exists(sandbox.id)).toBe(false);
  expect(readdirSync(join(berth.dataDir, 'sandboxes'))).not.toContain(id);
});

test('after a crash a sandbox keeps its jobs, unless it was idle for a day or is a week old', async () => {
  for (const { username } of (await berth.admin.users.list()).users) await berth.admin.users.delete(username);
  const ann = await berth.addUser();
  const within = (conversation) => calling(ann, { sandbox: 'on', conversation });
  await Promise.all(['idle', 'old', 'kept'].map((name) => within(name).startJob()));
  const before = await listed(ann);
  await berth.stop('SIGKILL');
  const age = (column, hours, name) =>
    berth.query(
      `UPDATE sandboxes SET ${column} = ${column} - ${hours * 3600_000} WHERE conversation = '${name}'`,
    );
  age('used_at', 24, 'idle');
  age('created_at', 168, 'old');
  age('used_at', 23, 'kept');
  await berth.start();
  for (const { id, conversation } of before) expect(await exists(id)).toBe(conversation === 'kept');
  expect(await within('kept').sh('pgrep -cx sleep')).toBe('1');
});
