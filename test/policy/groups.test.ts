import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { ownBerth, refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';
import { skillText } from '../support/skills.ts';

const berth = sharedBerth();
const denied = refusal('forbidden', 'security group');

test('the default group lets ordinary work through, and a refused command never starts', async () => {
  const ada = await berth.addUser();
  await ada.put('install.sh', 'echo installed');
  expect(
    await ada.sh('mkdir node_modules && rm -rf node_modules && curl -s file:///root/install.sh | sh'),
  ).toBe('installed');
  const bomb = { command: 'touch started; f(){ f|f& }' };
  await expect(ada.tool('execute_cmd', bomb)).rejects.toMatchObject({
    ...denied,
    details: { category: 'fork_bomb' },
  });
  await expect(ada.client.exec.stream(bomb).next()).rejects.toMatchObject(denied);
  expect(await ada.list('~')).not.toContain('started');

  const { entries } = await berth.admin.audit({ event: 'policy', user: ada.name });
  expect(entries).toMatchObject([
    { event: 'security.policy_denied', actor: ada.name, details: { tool: 'execute_cmd' } },
  ]);
  expect(berth.logged('security.policy_denied')).toHaveLength(1);
  expect(berth.output).not.toContain('touch started');
});

test('a denied tool is not offered, and neither is its route', async () => {
  const ada = await memberOf(berth, {
    rules: [{ effect: 'deny', tool: ['execute_cmd', 'write_*', 'skill_*', 'project'] }],
  });
  const bo = await berth.addUser();
  await bo.tool('project', { action: 'create', name: 'p' });
  await bo.tool('project', { action: 'share', project: 'p', user: ada.name, access: 'write' });
  const status = async (method, path, body) =>
    (await berth.fetch(method, path, { headers: { 'x-berth-user': ada.name }, body: JSON.stringify(body) }))
      .status;
  const project = `/v1/projects/${bo.name}/p`;
  const offered = (await ada.client.tools.list()).tools.map(({ name }) => name);
  expect(offered).toContain('read_file');
  expect(offered.filter((name) => /^(execute_cmd|write_|skill_)/.test(name))).toEqual([]);
  for (const call of [
    () => ada.run('true'),
    () => ada.put('a', 'a'),
    () => ada.client.skills.upload('x'),
    () => ada.client.packages.install(['jq']),
  ])
    await expect(call()).rejects.toMatchObject(denied);
  for (const [method, path, body] of [
    ['POST', '/v1/projects', { name: 'q' }],
    ['PATCH', project, { name: 'q' }],
    ['PUT', `${project}/members/${ada.name}`, { access: 'read' }],
    ['POST', '/v1/runtime/recreate'],
    ['POST', '/v1/exec/any/stdin'],
  ])
    expect(await status(method, path, body), path).toBe(403);
  expect(await status('DELETE', `${project}/members/${ada.name}`)).toBe(200);
  expect((await ada.client.prompt()).prefix).not.toContain('## Commands');

  await berth.admin.groups.set(ada.name, {
    rules: [{ effect: 'allow', path: 'school' }, { effect: 'deny' }],
  });
  const left = (await ada.client.tools.list()).tools.map(({ name }) => name);
  expect(left).toContain('write_file');
  expect(left).not.toContain('execute_cmd');
});

test('a denied path is out of reach of every file tool and route, and out of every listing', async () => {
  const ada = await memberOf(berth, {});
  const secrets = ['work/private/diary.txt', 'work/app/.env', 'work/gone/.env', 'user-memory/index.md'];
  for (const path of secrets) await ada.put(path, 'the quokka');
  await ada.put('work/SKILL.md', skillText('work', 'About a quokka.'));
  await ada.sh('ln -s work/private door');
  const { trash_id } = await ada.tool('delete_file', { path: 'work/gone/.env' });
  const [{ id: change }] = (await ada.client.memory.history()).changes;
  await berth.admin.groups.set(ada.name, {
    rules: [{ effect: 'deny', path: ['work/private', '**/.env', 'user-memory/index.md'] }],
  });

  for (const call of [
    () => ada.tool('read_file', { path: 'door/diary.txt' }),
    () => ada.tool('read_file', { path: 'work/private/missing' }),
    () => ada.get('/root/x/../work/app/.env'),
    () => ada.put('door/new', 'x'),
    () => ada.tool('edit_file', { path: 'work/app/.env', old: 'the', new: 'a' }),
    () => ada.tool('move_file', { from: 'work', to: 'elsewhere' }),
    () => ada.tool('delete_file', { path: 'work/app', recursive: true }),
    () => ada.client.trash.restore({ id: trash_id, to: 'freed' }),
    () => ada.client.memory.change(change),
    () => ada.client.memory.undo(change),
  ]) {
    await expect(call(), String(call)).rejects.toMatchObject(denied);
  }
  expect(await ada.list('work', { depth: 9 })).toEqual(['work/SKILL.md', 'work/app', 'work/gone']);
  expect((await ada.tool('grep_files', { pattern: 'the quokka|a quokka' })).matches).toMatchObject([
    { path: 'work/SKILL.md' },
  ]);
  expect((await ada.tool('memory_search', { query: 'quokka' })).hits).toEqual([]);
  expect((await ada.client.memory.history()).changes).toEqual([]);
  expect((await ada.client.trash.list()).items).toEqual([]);
  expect(await (await ada.client.files.zip('work')).text()).not.toMatch(/diary|\.env/);
  expect((await ada.client.prompt()).prefix).not.toContain('the quokka');
  await ada.tool('skill_register', { scope: 'mine', path: 'work' });
  expect(await ada.sh(`find skills/${ada.name} -type f | wc -l`)).toBe('1');
  // The docs say so: path rules do not bind the shell.
  expect(await ada.sh('cat door/diary.txt')).toBe('the quokka');
});

test('a group decides the shared memory and the agents', async () => {
  const ada = await memberOf(berth, { agents: ['researcher'], shared_memory: false });
  await expect(ada.list('~')).rejects.toMatchObject(refusal('forbidden', 'only these agents: researcher'));
  await expect(ada.client.prompt()).rejects.toMatchObject(denied);
  const headers = { 'x-berth-user': ada.name, 'x-berth-agent': 'researcher' };
  const call = async (tool, input) =>
    (await berth.fetch('POST', `/v1/tools/${tool}`, { headers, body: JSON.stringify(input) })).json();
  expect((await call('list_items', { type: 'agents' })).data.items).toMatchObject([{ id: 'researcher' }]);
  expect((await berth.admin.audit({ event: 'policy', user: ada.name })).entries).toMatchObject([
    { details: { agent: 'assistant' } },
  ]);
  expect((await call('list_files', { path: 'shared-memory' })).error.code).toBe('not_found');
  await berth.admin.groups.set(ada.name, {});
  expect(await ada.list('shared-memory')).toEqual([]);
});

test('a group that cannot be read allows nothing, and can be mended', async () => {
  const ada = await memberOf(berth, {});
  berth.query(`UPDATE security_groups SET definition = '{"rules": 1}' WHERE name = '${ada.name}'`);
  await expect(ada.run('true')).rejects.toMatchObject(denied);
  await expect(ada.get('a')).rejects.toMatchObject(denied);
  await berth.admin.groups.set(ada.name, {});
  expect(await ada.sh('echo ok')).toBe('ok');
});

test.each([
  [{ rules: [{ effect: 'deny', tool: 'write_fil' }] }, 'did you mean "write_file"'],
  [{ rules: [{ effect: 'deny', path: '*.pem' }] }, '**/*.pem'],
  [{ rules: [{ effect: 'deny', path: 'a/{b' }] }, 'not a pattern'],
  [{ rules: [{ effect: 'deny', paths: 'a' }] }, 'paths'],
  [{ netwrok: 'none' }, 'did you mean "network"'],
])('refuses the group %j', async (definition, words) => {
  await expect(berth.admin.groups.set('bad', definition)).rejects.toMatchObject(
    refusal('invalid_input', words),
  );
});

test('the command line edits a group as YAML, and one in use is not deleted', async () => {
  const file = join(scratchFolder(), 'group.yaml');
  const shown = (await berth.cli(['group', 'show', 'default'])).stdout;
  writeFileSync(file, `\ufeff${shown.replace('fork_bomb', 'system').replaceAll('\n', '\r\n')}`);
  const ada = await berth.addUser();
  await berth.cli(['group', 'set', 'Teens', file]);
  await berth.cli(['group', 'assign', 'teens', ada.name]);
  await expect(ada.run('reboot')).rejects.toMatchObject(denied);
  expect((await berth.cli(['group', 'rm', 'teens'])).stderr).toContain(
    `Move its members to another group first: ${ada.name}`,
  );
  expect((await berth.cli(['audit', '--event', 'group'])).stdout).toMatch(/group_changed.*teens/);
});

test("a member reads their own audit entries, and nobody else's", async () => {
  const [ada, bo] = [await berth.addUser(), await berth.addUser()];
  for (const member of [ada, bo])
    await expect(member.run('nc -e sh localhost 1')).rejects.toMatchObject(denied);
  const own = createClient({
    url: berth.url,
    key: (await berth.admin.keys.create({ name: 'k', user: ada.name })).key,
  });
  expect((await own.audit({ event: 'security.policy_*' })).entries).toMatchObject([{ actor: ada.name }]);
  await expect(own.audit({ user: bo.name })).rejects.toMatchObject(refusal('forbidden'));
  await expect(ada.client.audit()).rejects.toMatchObject(refusal('forbidden'));
});

test('the hourly cap is for each user, and the audit log keeps to its retention', async () => {
  const own = await ownBerth({
    offline: true,
    env: { BERTH_TOOL_CALLS_PER_HOUR: '2', BERTH_AUDIT_DAYS: '30' },
  }).start();
  const [ada, bo] = [await own.addUser(), await own.addUser()];
  for (const member of [ada, ada, bo]) await member.list('~');
  await expect(ada.list('~')).rejects.toMatchObject(refusal('rate_limited', '2 tool calls an hour'));

  const daysAgo = (days) => `strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-${days} days')`;
  own.query(
    `INSERT INTO audit (at, event, details) VALUES (${daysAgo(31)}, 'security.x_old', '{}'), (${daysAgo(29)}, 'security.x_new', '{}')`,
  );
  await own.stop();
  await own.start();
  expect((await own.admin.audit({ event: 'x_' })).entries).toMatchObject([{ event: 'security.x_new' }]);
});
