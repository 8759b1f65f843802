import { PassThrough } from 'node:stream';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { Browser, PASSWORD } from '../support/browser.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true, env: { BERTH_MAX_APP_USERS: '5' } });
const forbidden = refusal('forbidden');

beforeAll(async () => {
  for (const role of ['admin', 'operator', 'viewer'])
    await berth.admin.users.create({ username: role, role });
});

async function withKey(request) {
  const { key, id } = await berth.admin.keys.create({ name: 'test', ...request });
  return Object.assign((acting = {}) => createClient({ url: berth.url, key, ...acting }), { key, id });
}

test('a key is shown once, stored as a hash, and ends when revoked', async () => {
  const own = await withKey({ user: 'operator' });
  expect(own.key).toMatch(/^berth_[0-9a-f]{32}$/);
  expect(
    JSON.stringify([berth.query('SELECT * FROM api_keys'), await berth.admin.keys.list(), berth.output]),
  ).not.toContain(own.key.slice(6));
  expect((await own().me()).user.username).toBe('operator');
  await berth.admin.keys.revoke(own.id);
  await expect(own().me()).rejects.toMatchObject(refusal('unauthenticated'));
});

test("a key with no scopes is its owner and no more, even an admin's", async () => {
  const own = await withKey({ user: 'admin' });
  await expect(own().users.list()).rejects.toMatchObject(forbidden);
  await expect(own({ user: 'operator' }).me()).rejects.toMatchObject(forbidden);
  await expect(own({ appUserId: 'x' }).me()).rejects.toMatchObject(forbidden);
  expect((await own({ user: 'admin' }).me()).acting).toBe(false);
});

test("a member manages their own keys, and can neither gain a scope nor touch another's", async () => {
  const [own, other] = [await withKey({ user: 'operator' }), await withKey({ user: 'admin' })];
  expect(await own().keys.create({ name: 'laptop' })).toMatchObject({ user: 'operator', scopes: [] });
  for (const scope of ['admin', 'act_for_users', 'act_for_any_user', 'approve']) {
    await expect(own().keys.create({ name: 'x', scopes: [scope] })).rejects.toMatchObject(forbidden);
  }
  await expect(own().keys.create({ name: 'x', user: 'admin' })).rejects.toMatchObject(forbidden);
  await expect(own().keys.revoke(other.id)).rejects.toMatchObject(refusal('not_found'));
  expect(new Set((await own().keys.list()).keys.map(({ user }) => user))).toEqual(new Set(['operator']));
});

test('acting for someone gives neither their admin rights nor their keys', async () => {
  const acting = (await withKey({ scopes: ['act_for_any_user', 'approve'] }))({ user: 'admin' });
  expect(await acting.me()).toMatchObject({ user: { username: 'admin' }, scopes: [], acting: true });
  await expect(acting.users.list()).rejects.toMatchObject(forbidden);
  await expect(acting.keys.create({ name: 'x' })).rejects.toMatchObject(forbidden);
});

test('a viewer can look, and cannot run or recreate', async () => {
  const viewer = (await withKey({ user: 'viewer' }))();
  expect((await viewer.runtime.ensure()).container).toContain('berth-');
  expect((await viewer.tools.list()).tools.map(({ name }) => name)).not.toContain('execute_cmd');
  await expect(viewer.tools.call('execute_cmd', { command: 'true' })).rejects.toMatchObject(forbidden);
  await expect(viewer.exec.stream({ command: 'true' }).next()).rejects.toMatchObject(forbidden);
  await expect(viewer.runtime.recreate()).rejects.toMatchObject(forbidden);
});

test('a demoted admin keeps their key but not its reach', async () => {
  await berth.admin.users.create({ username: 'former', role: 'admin' });
  const own = await withKey({ user: 'former', scopes: ['admin', 'act_for_any_user'] });
  expect((await own().users.list()).users.length).toBeGreaterThan(1);
  await berth.admin.users.update('former', { role: 'operator' });
  await expect(own().users.list()).rejects.toMatchObject(forbidden);
  await expect(own({ user: 'operator' }).me()).rejects.toMatchObject(forbidden);
  await expect(withKey({ user: 'former', scopes: ['admin'] })).rejects.toMatchObject(
    refusal('invalid_input'),
  );
});

test("an app's ids each get a home of their own, up to its cap, and survive a new key", async () => {
  const app = await withKey({ name: 'chat', scopes: ['act_for_users'] });
  const ids = ['a.b@example.com', 'a_b', 'A_B', '12345678-aaaa', '12345678-bbbb'];
  const run = async (key, appUserId, command) =>
    (await key({ appUserId }).tools.call('execute_cmd', { command })).data.stdout;
  await Promise.all(ids.map((id) => run(app, id, `echo ${id} >> who`)));

  const replacement = await withKey({ name: 'new key', app: 'chat', scopes: ['act_for_users'] });
  expect(await Promise.all(ids.map((id) => run(replacement, id, 'cat who')))).toEqual(
    ids.map((id) => `${id}\n`),
  );
  await expect(app({ appUserId: 'sixth' }).me()).rejects.toMatchObject(refusal('forbidden', 'max_app_users'));

  const stranger = await withKey({ name: 'other app', scopes: ['act_for_users'] });
  expect(await run(stranger, 'a_b', 'cat who')).toBe('');
  expect((await stranger({ appUserId: 'operator' }).me()).user.username).not.toBe('operator');
  await expect(stranger({ appUserId: '{{USER_ID}}' }).me()).rejects.toMatchObject(
    refusal('invalid_input', 'placeholder'),
  );
  await expect(stranger().runtime.status()).rejects.toMatchObject(refusal('forbidden', 'X-User-Id'));
});

test('a revoked key cannot finish a request that it had begun', async () => {
  const own = await withKey({ scopes: ['admin'] });
  const body = new PassThrough();
  body.write('{"name": "late", ');
  const reply = berth.fetch('POST', '/v1/keys', { body, headers: { authorization: `Bearer ${own.key}` } });
  await own().me();
  await berth.admin.keys.revoke(own.id);
  body.end('"scopes": ["admin"]}');
  expect((await reply).status).toBe(401);
});

test("revoking a key ends its running command, and no other key's", async () => {
  const [own, other] = [await withKey({ user: 'operator' }), await withKey({ user: 'operator' })];
  const sleepers = async () =>
    (await other().tools.call('execute_cmd', { command: 'pgrep -cx sleep' })).data.stdout;
  const [ended, spared] = [own, other].map((client) => client().exec.stream({ command: 'sleep 600' }));
  await Promise.all([ended.next(), spared.next()]);
  await expect.poll(sleepers).toBe('2\n');
  await berth.admin.keys.revoke(own.id);
  await expect(ended.next()).rejects.toMatchObject(refusal('unauthenticated', 'revoked'));
  await expect.poll(sleepers).toBe('1\n');
  await spared.return();
});

test("a viewer's key acts for nobody else", async () => {
  const own = await withKey({ user: 'viewer', scopes: ['act_for_any_user'] });
  await expect(own({ user: 'operator' }).me()).rejects.toMatchObject(refusal('forbidden', 'viewer'));
});

test('a key that expires ends its running command, and cannot make a key that outlives it', async () => {
  const expires_at = new Date(Date.now() + 3600_000).toISOString();
  const own = await withKey({ user: 'operator', expires_at });
  expect(await own().keys.create({ name: 'child' })).toMatchObject({ expires_at });
  expect(await own().keys.create({ name: 'child', expires_at: '2999-01-01' })).toMatchObject({ expires_at });
  await expect(withKey({ user: 'operator', expires_at: '2001-01-01' })).rejects.toMatchObject(
    refusal('invalid_input', 'future'),
  );

  // However slow the machine: refused at the start or ended later, it must not run for its ten minutes.
  const soon = new Date(Date.now() + 1500).toISOString();
  berth.query(`UPDATE api_keys SET expires_at = '${soon}' WHERE id = '${own.id}'`);
  await expect(own().tools.call('execute_cmd', { command: 'sleep 600', timeout: 600 })).rejects.toMatchObject(
    refusal('unauthenticated', 'expired'),
  );
});

test('a call that is refused makes no account', async () => {
  const app = await withKey({ name: 'refused', scopes: ['act_for_users'] });
  const newcomer = app({ appUserId: 'newcomer' });
  const before = await berth.admin.users.list();
  await expect(newcomer.users.list()).rejects.toMatchObject(forbidden);
  await expect(newcomer.projects.create({ nam: 'x' })).rejects.toMatchObject(refusal('invalid_input'));
  await expect(newcomer.tools.call('no_such_tool', {})).rejects.toMatchObject(refusal('not_found'));
  expect(await berth.admin.users.list()).toEqual(before);
});

test("an admin's sign-in opens nobody's home, and each key that does is shown to its subject", async () => {
  await berth.admin.users.create({ username: 'parent', role: 'admin', password: PASSWORD });
  await berth.admin.users.create({ username: 'teen', role: 'viewer', password: PASSWORD });
  const [parent, teen] = [await new Browser(berth).signIn('parent'), await new Browser(berth).signIn('teen')];
  for (const header of ['x-berth-user', 'x-user-id'])
    expect(await parent.status('GET', '/v1/files/zip?path=~', undefined, { [header]: 'teen' })).toBe(403);

  await parent.send('POST', '/v1/keys', { name: 'as teen', user: 'teen' });
  await parent.send('POST', '/v1/keys', { name: 'as anybody', scopes: ['act_for_any_user'] });
  await parent.send('POST', '/v1/keys', { name: 'as myself' });
  const { keys } = (await teen.send('GET', '/v1/me/keys')).body;
  expect(keys.filter(({ made_by }) => made_by === 'parent').map(({ name }) => name)).toEqual([
    'as teen',
    'as anybody',
  ]);
  const { entries } = (await teen.send('GET', '/v1/audit?event=key_created')).body;
  expect(entries.filter(({ actor }) => actor === 'parent').map(({ details }) => details.name)).toEqual([
    'as anybody',
    'as teen',
  ]);
  expect((await teen.send('GET', '/v1/keys')).body.keys).toMatchObject([{ name: 'as teen' }]);
});

test("a second key for an app is shown to that app's users alone", async () => {
  const app = await withKey({ name: 'notes', scopes: ['act_for_users'] });
  const { user } = await app({ appUserId: 'one' }).me();
  const [theirs, other] = [await withKey({ user: user.username }), await withKey({ user: 'viewer' })];
  const { id } = await withKey({ name: 'second', app: 'notes', scopes: ['act_for_users'] });
  const sees = async ({ key }) => {
    const headers = { authorization: `Bearer ${key}` };
    const texts = ['/v1/me/keys', '/v1/audit'].map(async (path) =>
      (await berth.fetch('GET', path, { headers })).text(),
    );
    return (await Promise.all(texts)).map((text) => text.includes(id));
  };
  expect(await sees(theirs)).toEqual([true, true]);
  expect(await sees(other)).toEqual([false, false]);
});
