import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';

const berth = sharedBerth();

async function keyOf(member, scopes = []) {
  const { key } = await berth.admin.keys.create({ name: 'k', user: member.name, scopes });
  return createClient({ url: berth.url, key });
}

async function asked(call) {
  const error = await call.then(
    () => undefined,
    (failure) => failure,
  );
  expect(error).toMatchObject({ code: 'approval_required', status: 403 });
  return error.details.approval_id;
}

test('an approval shows the call, serves it once, and outlasts a crash', async () => {
  const ada = await memberOf(berth, { rules: [{ effect: 'ask', category: 'destructive_files' }] });
  const call = { command: 'rm -rf old; echo ran >> log', env: { A: '1', B: '2' } };
  const id = await asked(ada.tool('execute_cmd', call));
  expect(await asked(ada.tool('execute_cmd', { env: { B: '2', A: '1' }, command: call.command }))).toBe(id);
  await berth.stop('SIGKILL');
  await berth.start();

  const person = await keyOf(ada, ['approve']);
  const [approval] = (await person.approvals.list()).approvals;
  expect(approval).toMatchObject({ id, user: ada.name, arguments: call, targets: ['old'], can_decide: true });
  expect(approval.link).toBe(`${berth.url}/approvals/${id}`);
  expect(Date.parse(approval.expires_at) - Date.parse(approval.created_at)).toBe(3_600_000);
  await person.approvals.decide(id, 'approve');
  await asked(ada.tool('execute_cmd', { ...call, workdir: '/tmp' }));

  const results = await Promise.allSettled([1, 2, 3].map(() => ada.tool('execute_cmd', call)));
  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  expect(await ada.get('log')).toBe('ran\n');
  await expect(person.approvals.decide(id, 'approve')).rejects.toMatchObject(refusal('conflict', 'used'));
});

test('it is bound to the user and to where the path led', async () => {
  const ada = await memberOf(berth, { rules: [{ effect: 'ask', tool: 'write_file' }] });
  const bo = await berth.addUser();
  await berth.admin.users.update(bo.name, { group: ada.name });
  const call = { path: 'link', content: 'new' };
  await ada.sh('echo old > precious; ln -s harmless link');
  const id = await asked(ada.tool('write_file', call));
  expect((await berth.admin.approvals.decide(id, 'approve')).targets).toEqual(['harmless']);

  await bo.sh('ln -s harmless link');
  await asked(bo.tool('write_file', call));
  await ada.sh('ln -sf precious link');
  await asked(ada.tool('write_file', call));
  await ada.sh('ln -sf harmless link');
  await ada.tool('write_file', call);
  expect(await ada.sh('cat precious harmless')).toBe('old\nnew');
});

test('one approval is enough for a call with several paths, or none', async () => {
  const ada = await memberOf(berth, {});
  await ada.put('a/b/c.txt', 'needle');
  await ada.put('user-memory/n.md', 'needle');
  await berth.admin.groups.set(ada.name, { rules: [{ effect: 'ask' }] });
  const approved = async (tool, input) => {
    await berth.admin.approvals.decide(await asked(ada.tool(tool, input)), 'approve');
    return ada.tool(tool, input);
  };
  expect(await approved('move_file', { from: 'a', to: 'z' })).toEqual({ from: 'a', to: 'z' });
  expect((await approved('grep_files', { pattern: 'needle', path: 'z' })).matches).toHaveLength(1);
  expect((await approved('memory_search', { query: 'needle' })).hits).toHaveLength(1);
  await berth.admin.approvals.decide(await asked(ada.put('up', 'x')), 'approve');
  await ada.put('up', 'x');
  await asked(ada.get('up'));
});

test('only the named approvers decide, and others do not see it', async () => {
  const [parent, neighbour] = [await berth.addUser(), await berth.addUser()];
  await berth.admin.users.create({ username: 'signs-in', password: 'long enough' });
  const rules = [{ effect: 'ask', tool: 'list_items' }];
  const child = await memberOf(berth, { rules, approvers: ['@admin', parent.name] });
  const id = await asked(child.tool('list_items', { type: 'skills' }));
  for (const [client, code] of [
    [await keyOf(child, ['approve']), 'forbidden'],
    [child.client, 'forbidden'],
    [parent.client, 'not_found'],
    [await keyOf(parent), 'not_found'],
    [await keyOf(neighbour, ['approve']), 'not_found'],
  ]) {
    await expect(client.approvals.decide(id, 'approve')).rejects.toMatchObject({ code });
  }
  await (await keyOf(parent, ['approve'])).approvals.decide(id, 'deny');
  await expect(child.tool('list_items', { type: 'skills' })).rejects.toMatchObject(
    refusal('forbidden', 'refused'),
  );

  // Somebody who can sign in decides for themselves, and then an admin has no look at their calls.
  await berth.admin.groups.set('self', { rules });
  await berth.admin.users.update('signs-in', { group: 'self' });
  const own = await asked(berth.as('signs-in').tools.call('list_items', { type: 'skills' }));
  await expect(berth.admin.approvals.get(own)).rejects.toMatchObject(refusal('not_found'));
  await expect((await keyOf({ name: 'signs-in' })).approvals.decide(own, 'approve')).rejects.toMatchObject(
    refusal('forbidden'),
  );
});

test('an approver is a person and not a name, and an admin steps in when none is left', async () => {
  const rules = [{ effect: 'ask', tool: 'list_items' }];
  await berth.admin.users.create({ username: 'gran', password: 'long enough' });
  const child = await memberOf(berth, { rules, approvers: ['gran'] });
  await berth.admin.users.resetPassword(child.name, 'long enough');
  const id = await asked(child.tool('list_items', { type: 'skills' }));
  const approvers = async () => (await berth.admin.groups.get(child.name)).approvers;

  await berth.admin.users.update('gran', { username: 'nan' });
  expect(await approvers()).toEqual(['nan']);
  await expect(berth.admin.approvals.get(id)).rejects.toMatchObject(refusal('not_found'));
  await berth.admin.users.update('nan', { active: false });
  expect((await berth.admin.approvals.get(id)).can_decide).toBe(true);
  await berth.admin.users.delete('nan');
  expect(await approvers()).toEqual(['@admin']);
});

test('refused approvals keep their place, and used ones do not pile up', async () => {
  const ada = await memberOf(berth, { rules: [{ effect: 'ask', tool: 'list_files' }] });
  const ask = (path) => asked(ada.list(path));
  const setAll = (state) =>
    berth.query(`UPDATE approvals SET state = '${state}' WHERE user_id = '${ada.id}'`);
  for (let n = 0; n < 50; n++) await ask(`a${n}`);
  setAll('denied');
  await expect(ada.list('b')).rejects.toMatchObject(refusal('rate_limited', 'refused'));
  for (const path of ['c', 'd', 'e']) {
    setAll('used');
    await ask(path);
  }
  expect(berth.query(`SELECT id FROM approvals WHERE user_id = '${ada.id}'`)).toHaveLength(51);
});

test('it lapses after an hour, and when the rules change', async () => {
  const rules = [{ effect: 'ask', tool: 'list_items' }];
  const ada = await memberOf(berth, { rules });
  const call = () => ada.tool('list_items', { type: 'agents' });
  const first = await asked(call());
  expect((await berth.cli(['approval', 'list'])).stdout).toContain(`${first}: list_items for ${ada.name}`);
  expect((await berth.cli(['approval', 'approve', first])).stdout).toContain('is approved');
  berth.query(
    `UPDATE approvals SET expires_at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 second') WHERE id = '${first}'`,
  );
  await berth.admin.approvals.decide(await asked(call()), 'approve');
  await berth.admin.groups.set(ada.name, { rules });
  await asked(call());
});
