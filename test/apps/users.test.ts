import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createClient } from '../../src/client/index.ts';
import { Browser, PASSWORD } from '../support/browser.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { OpenWebUi } from './support.ts';

const berth = sharedBerth({ offline: true });
const forbidden = refusal('forbidden');

async function newApp(name: string) {
  const { id, key } = await berth.admin.keys.create({ name, scopes: ['act_for_users'] });
  const client = (appUserId?: string) => createClient({ url: berth.url, key, appUserId });
  const who = async (appUserId: string) => (await client(appUserId).me()).user.username;
  return { keyId: id, key, client, who, users: client().appUsers };
}

async function enter(link: string) {
  const browser = new Browser(berth);
  const status = await browser.status('POST', '/v1/sign-in/link', { token: link.split('#')[1] });
  return { browser, status };
}

test("forwarded headers name a user on /mcp, who gets the app's role, group and folders", async () => {
  const app = await newApp('forwarding');
  await berth.admin.folders.create('Recipes');
  const set = await berth.cli([
    'app',
    'set',
    'forwarding',
    '--role=viewer',
    '--group=restricted',
    '--folder=recipes',
  ]);
  expect(set.stdout).toContain('Recipes:read');
  await expect(app.client('a/1').files.upload('x', 'x')).rejects.toMatchObject(
    refusal('forbidden', 'viewer'),
  );
  expect((await app.users.list()).users).toEqual([]);

  const reply = await berth.fetch('POST', '/mcp', {
    headers: {
      authorization: `Bearer ${app.key}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'x-user-id': '{{USER_ID}}',
      'x-openwebui-user-id': 'a/1',
      'x-openwebui-user-name': 'Zo%C3%AB%20M',
    },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'list_files', arguments: { path: 'shared' } },
    }),
  });
  expect(await reply.text()).toContain('shared/Recipes/  (read-only)');
  expect(await app.users.get('a/1')).toMatchObject({
    linked: false,
    user: { username: expect.stringMatching(/^zoe-m-\w{4}$/), role: 'viewer', group: 'restricted' },
  });
  await expect(berth.admin.apps.update('forwarding', { role: 'admin' })).rejects.toMatchObject(
    refusal('invalid_input'),
  );
  await expect(app.client().apps.update('forwarding', { group: 'default' })).rejects.toMatchObject(forbidden);
  expect((await berth.cli(['app', 'set', 'forwarding', '--no-folders', '--json'])).stdout).toContain(
    '"folders": []',
  );
});

test('an app finds and deletes its own users, and no others', async () => {
  const [app, other] = [await newApp('first'), await newApp('second')];
  const username = await app.who('one');
  await expect(other.users.delete('one')).rejects.toMatchObject(refusal('not_found'));
  await expect(other.users.delete('one', { app: 'first' })).rejects.toMatchObject(forbidden);
  await expect(app.client('one').appUsers.signInLink('one')).rejects.toMatchObject(forbidden);
  await app.users.delete('one');
  expect((await berth.admin.users.list()).users.map((user) => user.username)).not.toContain(username);
});

test("a sign-in link works once, never gives an admin's rights or a key, and ends with the app's key", async () => {
  const app = await newApp('linking');
  const username = await app.who('one');
  const { link } = await app.users.signInLink('one');
  expect(await new Browser(berth).status('GET', new URL(link).pathname)).toBe(200);
  const { browser } = await enter(link);
  expect((await browser.send('GET', '/v1/me')).body).toMatchObject({
    user: { username },
    scopes: ['approve'],
  });
  expect((await enter(link)).status).toBe(404);
  expect(await browser.status('POST', '/v1/keys', { name: 'lasting' })).toBe(403);
  expect(await browser.status('POST', '/v1/me/apps/linking/code')).toBe(403);

  const expired = await app.users.signInLink('one');
  berth.query("UPDATE app_passes SET expires_at = '2020'");
  expect((await enter(expired.link)).status).toBe(404);

  const early = await app.users.signInLink('one');
  await berth.admin.users.update(username, { role: 'admin' });
  expect(await browser.status('GET', '/v1/users')).toBe(403);
  expect((await enter(early.link)).status).toBe(403);
  await expect(app.users.signInLink('one')).rejects.toMatchObject(refusal('forbidden', 'admin'));
  await expect(app.users.delete('one')).rejects.toMatchObject(refusal('forbidden', 'admin'));

  expect(await browser.who()).toBe(username);
  await berth.admin.keys.revoke(app.keyId);
  expect(await browser.who()).toBeUndefined();
});

test("an app's key cannot approve its user's call, and their sign-in link can", async () => {
  await berth.admin.groups.set('asking', {
    rules: [{ effect: 'ask', tool: 'write_file' }],
    approvers: ['@self'],
  });
  const app = await newApp('asking');
  await berth.admin.apps.update('asking', { group: 'asking' });
  const ui = new OpenWebUi(berth, { authorization: `Bearer ${app.key}`, 'x-user-id': 'one' });
  const write = () => ui.tool('write_file', { path: 'a.txt', content: 'a' });
  const [path] = /\/approvals\/\w+/.exec((await write()).detail);
  const acting = new Browser(berth, { authorization: `Bearer ${app.key}`, 'x-user-id': 'one' });
  expect(await acting.status('POST', `/v1${path}`, { decision: 'approve' })).toBe(403);
  const { browser } = await enter((await app.users.signInLink('one')).link);
  expect(await browser.status('POST', `/v1${path}`, { decision: 'approve' })).toBe(200);
  expect(await write()).toEqual({ path: '/root/a.txt', size: 1 });
});

test('a person links an id with a code, keeps their rights to themselves, and can undo it', async () => {
  const [app, other] = [await newApp('chat'), await newApp('other')];
  await berth.admin.users.create({ username: 'parent', role: 'admin', password: PASSWORD });
  const parent = await new Browser(berth).signIn('parent');
  const automatic = await app.who('p');
  await app.client('p').files.upload('earlier.txt', 'kept');

  const { code } = (await parent.send('POST', '/v1/me/apps/chat/code')).body;
  await expect(other.users.link('p', code)).rejects.toMatchObject(refusal('not_found'));
  await expect(app.users.link('p', 'abcd-abcd-abcd-abcd')).rejects.toMatchObject(refusal('not_found'));
  expect((await berth.cli(['app', 'link', 'chat', 'p', code.toUpperCase()])).stdout).toContain(automatic);
  await expect(app.users.link('q', code)).rejects.toMatchObject(refusal('not_found'));
  expect(await app.who('p')).toBe('parent');
  expect((await app.users.list()).users).toMatchObject([
    { id: 'p', linked: true, user: { username: 'parent' } },
  ]);

  await expect(app.client('p').users.list()).rejects.toMatchObject(forbidden);
  await expect(app.users.signInLink('p')).rejects.toMatchObject(refusal('forbidden', 'linked'));
  await expect(app.users.delete('p')).rejects.toMatchObject(refusal('forbidden', 'linked'));
  expect((await parent.send('GET', '/v1/me/apps')).body.links).toMatchObject([{ app: 'chat', id: 'p' }]);
  expect((await parent.send('GET', '/v1/me/keys')).body.keys).toMatchObject([{ id: app.keyId }]);
  expect((await parent.send('GET', '/v1/audit?event=app_linked')).body.entries).toMatchObject([
    { subject: 'parent', details: { set_aside: automatic } },
  ]);
  await expect(berth.as(automatic).apps.unlinkMine('chat', 'p')).rejects.toMatchObject(forbidden);

  const running = app.client('p').exec.stream({ command: 'sleep 600' });
  await running.next();
  expect((await parent.send('DELETE', '/v1/me/apps/chat/links/p')).body).toEqual({ restored: automatic });
  await expect(running.next()).rejects.toMatchObject(refusal('forbidden', 'no longer leads'));
  expect(await (await app.client('p').files.download('earlier.txt')).text()).toBe('kept');
});

test("connect makes an app's key that is nobody's, says when only loopback will do, and replaces keys", async () => {
  await berth.admin.users.create({ username: 'host', role: 'admin' });
  const { key: BERTH_API_KEY } = await berth.admin.keys.create({
    name: 'own',
    user: 'host',
    scopes: ['admin'],
  });
  const first = await berth.cli(['connect', 'librechat'], { env: { BERTH_API_KEY } });
  expect(first.stderr).toContain('host: 0.0.0.0');
  const { mcpSettings, mcpServers } = parse(first.stdout);
  expect(mcpSettings.allowedAddresses).toEqual([new URL(berth.url).host]);
  expect(mcpServers.berth).toMatchObject({
    url: `${berth.url}/mcp`,
    headers: { 'X-User-Id': '{{LIBRECHAT_USER_ID}}' },
  });
  const key = mcpServers.berth.headers.Authorization.replace('Bearer ', '');
  expect(await createClient({ url: berth.url, key }).me()).toMatchObject({
    user: null,
    scopes: ['act_for_users'],
  });

  const me = (key: string) => createClient({ url: berth.url, key, appUserId: 'one' }).me();
  const { user } = await me(key);
  const second = JSON.parse((await berth.cli(['connect', 'librechat', '--replace', '--json'])).stdout);
  expect((await me(second.key)).user).toEqual(user);
  await expect(me(key)).rejects.toMatchObject(refusal('unauthenticated'));
  await expect(berth.admin.keys.create({ name: 'x', user: null, scopes: ['admin'] })).rejects.toMatchObject(
    refusal('invalid_input'),
  );
});

test('connect gives an editor a personal key, and asks whose', async () => {
  expect((await berth.cli(['connect', 'claude-code'])).stderr).toContain('--user');
  const { stdout } = await berth.cli([
    'connect',
    'cursor',
    '--user',
    'host',
    '--address',
    'http://box:7420/',
  ]);
  const { url, headers } = JSON.parse(stdout).mcpServers.berth;
  expect(url).toBe('http://box:7420/mcp');
  const me = await berth.fetch('GET', '/v1/me', { headers: { authorization: headers.Authorization } });
  expect(await me.json()).toMatchObject({ user: { username: 'host' }, scopes: [] });
});

test("an app that names no user never lands in the home of its key's owner or maker", async () => {
  await berth.admin.users.create({ username: 'maker', role: 'admin' });
  const own = await berth.admin.keys.create({
    name: 'all',
    user: 'maker',
    scopes: ['admin', 'act_for_users'],
  });
  const maker = createClient({ url: berth.url, key: own.key });
  expect((await maker.keys.create({ name: 'made', scopes: ['act_for_users'] })).user).toBeNull();

  const authorization = `Bearer ${own.key}`;
  const ui = new OpenWebUi(berth, { authorization, 'x-session-id': 'chat' });
  expect(await ui.tool('list_files')).toEqual({ http: 403, detail: expect.stringContaining('X-User-Id') });
  expect((await ui.json('GET', '/system')).prompt).not.toContain('maker');
  expect((await ui.with({ 'x-berth-user': 'maker' }).tool('list_files')).dir).toBe('/root');
  const reply = await berth.fetch('POST', '/mcp', {
    headers: {
      authorization,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_files' } }),
  });
  expect(await reply.text()).toContain('did not fill in X-User-Id');
});

test('an id outside ASCII is listed as it was sent, and its link holds', async () => {
  const app = await newApp('accents');
  const automatic = await app.who('zoë-花');
  expect((await app.users.list()).users).toMatchObject([{ id: 'zoë-花' }]);
  await berth.admin.users.create({ username: 'zoe', password: PASSWORD });
  const zoe = await new Browser(berth).signIn('zoe');
  const { code } = (await zoe.send('POST', '/v1/me/apps/accents/code')).body;
  expect((await app.users.link('zoë-花', code)).set_aside).toBe(automatic);
  expect(await app.who('zoë-花')).toBe('zoe');
});
