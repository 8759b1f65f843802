import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { takesAway } from '../../src/web/admin/folders/access.ts';
import { ScriptedModel } from '../chat/scripted-model.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { act, addPerson, button, field, inspect, link, sharedChromium } from './support.ts';

// Without live attach, a grant to a busy computer is pending.
const berth = sharedBerth({ env: { BERTH_LIVE_ATTACH: 'false' } });
const open = sharedChromium(berth);
const server = new ScriptedModel();
let ann: Member;
let bob: Member;
beforeAll(async () => {
  [ann, bob] = await Promise.all([
    addPerson(berth, 'ann', { role: 'admin' }),
    addPerson(berth, 'bob'),
    server.start(),
  ]);
});
afterAll(() => server.close());

const optional = (within, label: string) => field(within, `${label} (optional)`);
async function submit(page, name: string): Promise<void> {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test('a member is told whom the page is for', async () => {
  const page = await open(bob, '/admin/models');
  await page.getByText('This page is for admins').waitFor();
  expect(await link(page, 'Groups').count()).toBe(0);
});

test('an admin invites somebody, and pairs a device', async () => {
  const tablet = await berth.admin.pairings.request({ username: 'bob', name: 'Kitchen tablet' });
  await berth.admin.pairings.request({ username: 'ann', name: '<b>Stranger</b>' });
  const page = await open(ann, '/admin');
  await page.getByText(/^Computers awake: \d.*Free disk: \d/).waitFor();
  await button(page, 'Invite somebody').click();
  await optional(page, 'Who is it for?').fill('Sam');
  await field(page, 'Role').selectOption('Viewer');
  await field(page, 'Security group').selectOption('restricted');
  await button(page, 'Make a link').click();
  await page.getByText('works only on the machine that runs Berth').waitFor();
  const token = (await page.locator('pre').innerText()).split('#')[1];
  expect(await berth.admin.invites.check(token)).toMatchObject({ role: 'viewer', group: 'restricted' });
  await submit(page, 'Done');

  // As a daemon with a public address would give it.
  await page.route('**/v1/invites', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replace('127.0.0.1', 'berth.example') });
  });
  await button(page, 'Invite somebody').click();
  await button(page, 'Make a link').click();
  await page.getByRole('img', { name: 'The link as a QR code' }).waitFor();
  await inspect(page, 'admin-invite');
  await submit(page, 'Done');
  await page.getByText('An invite', { exact: true }).waitFor();
  await page.unrouteAll({ behavior: 'wait' });
  await inspect(page, 'admin-people');

  const row = (text: string) => page.getByRole('listitem').filter({ hasText: text });
  await button(row('Sam'), 'Revoke').click();
  await row('Sam').waitFor({ state: 'detached' });
  await expect(berth.admin.invites.check(token)).rejects.toMatchObject(refusal('not_found'));
  await button(row('<b>Stranger</b>'), 'Deny').click();
  await row('Stranger').waitFor({ state: 'detached' });
  await button(page, 'Enter its code').click();
  await field(page, 'Username').fill('ann');
  await field(page, 'The code on its screen').fill(tablet.code);
  await button(page, 'Sign it in').click();
  await page.getByText('No device with this code is waiting to be ann').waitFor();
  await field(page, 'Username').fill('bob');
  await submit(page, 'Sign it in');
  expect(await berth.admin.pairings.claim(tablet.token)).toMatchObject({ state: 'paired' });
});

test("an account's whole life, and one that an app made", async () => {
  const { key } = await berth.admin.keys.create({ name: 'webui', scopes: ['act_for_users'] });
  const { user: made } = await createClient({ url: berth.url, key, appUserId: '7' }).me();
  const page = await open(ann, '/admin');
  await button(page, 'Add an account').click();
  await field(page, 'Username').fill('kim');
  await submit(page, 'Add');
  await act(page, 'kim', 'Rename');
  await field(page, 'Username').fill('kit');
  await submit(page, 'Rename');
  await act(page, 'kit', 'Change role');
  await field(page, 'Role').selectOption('Viewer');
  await submit(page, 'Save');
  await act(page, 'kit', 'Change group');
  await field(page, 'restricted').check();
  await submit(page, 'Save');
  expect(await berth.admin.users.get('kit')).toMatchObject({
    role: 'viewer',
    allowed_groups: ['default', 'restricted'],
  });
  await act(page, 'kit', 'Change group');
  await field(page, 'Security group').selectOption('restricted');
  await submit(page, 'Save');
  expect(await berth.admin.users.get('kit')).toMatchObject({ group: 'restricted', allowed_groups: [] });

  await act(page, 'kit', 'Reset password');
  await button(page, 'Reset password').click();
  await createClient({ url: berth.url }).signIn('kit', await page.locator('pre').innerText());
  await submit(page, 'Done');
  await act(page, 'kit', 'Sign out everywhere');
  await submit(page, 'Sign out everywhere');
  expect((await berth.admin.signIns.list('kit')).sign_ins).toEqual([]);
  await act(page, 'kit', 'Deactivate');
  await submit(page, 'Deactivate');
  await page.getByText('Deactivated').waitFor();
  await act(page, 'kit', 'Delete');
  await submit(page, 'Delete');
  await expect(berth.admin.users.get('kit')).rejects.toMatchObject(refusal('not_found'));

  await field(page, 'Search').fill('WebUI');
  await expect.poll(() => button(page, /^Actions for/).count()).toBe(1);
  await page.getByRole('listitem').filter({ hasText: made.username }).getByText('Made by webui').waitFor();
});

test('a group is edited in a form, which loses nothing', async () => {
  const { pending: _, ...before } = await berth.admin.groups.set('teens', {
    rules: [{ effect: 'deny', path: ['shared/Taxes', 'odd '], access: 'read', reason: 'Ask a parent.' }],
    network: 'none',
    network_allow: ['192.168.1.20'],
    approvers: ['@admin', 'bob'],
    agents: ['kid', 'absent'],
    default_agent: 'kid',
  });
  const page = await open(ann, '/admin/groups');
  const teens = page.getByRole('region', { name: 'teens' });
  await teens.getByText('Who approves: Any admin, bob').waitFor();
  await teens.getByText('Rules (1)').click();
  await inspect(page, 'admin-groups');
  await button(teens, 'Edit').click();
  await field(page, 'researcher').check();
  await button(page, 'Add a rule').click();
  await optional(page, 'Tools').fill('web_fech');
  await inspect(page, 'admin-group');
  await button(page, 'Save').click();
  await page.getByText('no tool is web_fech').waitFor();
  await optional(page, 'Tools').fill('web_fetch\n');
  await button(page, 'Move rule 2 up').click();
  await submit(page, 'Save');
  expect(await berth.admin.groups.get('teens')).toEqual({
    ...before,
    agents: ['kid', 'absent', 'researcher'],
    rules: [{ effect: 'ask', tool: ['web_fetch'] }, ...before.rules],
  });

  await button(page, 'New group').click();
  await field(page, 'Name').fill('Teens');
  await button(page, 'Save').click();
  await page.getByText('There is already one named teens').waitFor();
  await field(page, 'Name').fill('guests');
  await field(page, 'Computer').selectOption('Sealed');
  await submit(page, 'Save');
  const { rules } = await berth.admin.groups.get('default');
  expect(await berth.admin.groups.get('guests')).toMatchObject({ profile: 'sealed', rules });
  await act(page, 'teens', 'Delete');
  await submit(page, 'Delete');
  await teens.waitFor({ state: 'detached' });
});

test('a folder is shared, and taking access away warns first', async () => {
  const job = await bob.startJob();
  const members = async () => (await berth.admin.folders.list()).folders[0].members;
  const page = await open(ann, '/admin/folders');
  await button(page, 'New folder').click();
  await field(page, 'Name').fill('Family Photos');
  await submit(page, 'Add');
  await field(page, 'Access for Everyone').selectOption('Can edit');
  await page
    .getByRole('alert')
    .getByText(/\bbob\b/)
    .waitFor();
  await bob.client.runtime.recreate();
  await bob.startJob();

  await field(page, 'Add a person').fill('bob');
  await button(page, 'Add').click();
  await page.getByText('This restarts bob’s computer').waitFor();
  expect(await job.isRunning()).toBe(true);
  await submit(page, 'Reduce access');
  expect(await job.isRunning()).toBe(false);
  expect(await members()).toEqual([
    { user: 'everyone', access: 'write' },
    { user: 'bob', access: 'read' },
  ]);
  await inspect(page, 'admin-folder');

  await link(page, 'Back').click();
  await page.getByText('Everyone, bob').waitFor();
  await inspect(page, 'admin-folders');
  await link(page, 'Shared memory').click();
  await field(page, 'Access for bob').selectOption('Remove');
  await field(page, 'Access for bob').waitFor({ state: 'detached' });
  expect((await berth.admin.sharedMemory.members()).members).toEqual([{ user: 'ann', access: 'write' }]);
  await link(page, 'Back').click();
  await link(page, 'Family Photos').click();
  await button(page, 'Delete').click();
  await submit(page, 'Delete');
  await page.getByText('No shared folders yet').waitFor();
});

test('of a change of access and its undoing, at most one takes anything away', () => {
  const level = fc.constantFrom('read' as const, 'write' as const, null);
  fc.assert(
    fc.property(level, level, level, fc.boolean(), (everyone, from, to, madeByApp) => {
      const members = (own) =>
        [
          { user: 'everyone', access: everyone },
          { user: 'bob', access: own },
        ].filter(({ access }) => access);
      const losses = [
        takesAway(members(from), { user: 'bob', access: to }, madeByApp),
        takesAway(members(to), { user: 'bob', access: from }, madeByApp),
      ];
      const otherwise = madeByApp ? null : everyone;
      expect(losses.filter(Boolean).length).toBe(Number((from ?? otherwise) !== (to ?? otherwise)));
    }),
    { seed: 1 },
  );
});

test('a model is tested as it is added, and a failure leaves nothing behind', async () => {
  const data = [
    { id: 'big', context_length: 65_536 },
    { id: 'small', context_length: 4096 },
  ];
  server.routes['/v1/models'] = ({ headers }) =>
    headers.authorization === 'Bearer right' ? [200, { data }] : [401, { error: { message: 'Wrong key' } }];
  server.otherwise = { calls: [['report_ready', { word: 'ready' }]] };
  const page = await open(ann, '/welcome');
  await field(page, 'Where does the model run?').selectOption('Another server');
  await field(page, 'Address').fill(server.url);
  await button(page, 'Show its models').click();
  await page.getByText('The key is missing or wrong').waitFor();
  await inspect(page, 'admin-first-model');
  await optional(page, 'API key').fill('right');
  await button(page, 'Show its models').click();
  await field(page, 'Model').selectOption('Another one…');
  await field(page, 'The model’s name').fill('bog');
  server.script({ status: 404, text: 'Unknown model' });
  await button(page, 'Test and add').click();
  await page.getByText('The server has no model of that name').waitFor();
  await expect.poll(async () => (await berth.admin.providers.list()).providers).toEqual([]);
  await page.locator('[type="submit"][aria-disabled]').waitFor({ state: 'detached' });
  await field(page, 'Model').selectOption('big');
  await button(page, 'Test and add').click();
  await page.getByText('The assistant uses big.').waitFor();

  await page.goto('/admin/models');
  await button(page, 'Add a model').click();
  await field(page, 'Where does the model run?').selectOption('127.0.0.1 (already added)');
  await button(page, 'Show its models').click();
  await field(page, 'Model').selectOption('small');
  await button(page, 'Test and add').click();
  await page.getByText('4096 tokens is too small').waitFor();
  await inspect(page, 'admin-add-model');
  await submit(page, 'Add it');
  await act(page, 'small', 'Edit');
  await field(page, 'Images').check();
  await submit(page, 'Save');
  await page.getByText('tokens · Images').waitFor();
  await act(page, 'small', 'Make it the default');
  await expect
    .poll(async () => (await berth.admin.models.list()).models)
    .toMatchObject([
      { id: 'small', default: true, context_tokens: 4096, takes: ['image'] },
      { id: 'big', context_tokens: 65_536 },
    ]);
  await act(page, '127.0.0.1', 'Edit');
  await submit(page, 'Save');
  await button(page.getByRole('listitem').filter({ hasText: '65,536' }), 'Test').click();
  await page.getByText('It answers, and can use tools.').waitFor();
  expect(server.requests.at(-1).headers.authorization).toBe('Bearer right');
  await submit(page, 'Close');
  await page.getByRole('region', { name: 'Use by person' }).getByText('big · requests: 2').waitFor();
  await inspect(page, 'admin-models');
  await act(page, '127.0.0.1', 'Remove');
  await submit(page, 'Remove');
  await page.getByText('No model yet').waitFor();
});

test('a connector is pasted or typed, and an edit keeps its stored values', async () => {
  const page = await open(ann, '/admin/connectors');
  await button(page, 'Paste a snippet').click();
  await field(page, 'Snippet').fill(
    '"mcpServers": {"Time": {"type": "stdio", "command": "clock", "args": ["", "-u"], "env": {"TZ": "UTC"},}}',
  );
  await submit(page, 'Add');
  await act(page, 'time', 'Edit');
  await optional(page, 'Description').fill('Tells the time');
  await submit(page, 'Save');
  expect(await berth.admin.connectors.get('time')).toMatchObject({
    description: 'Tells the time',
    definition: { command: 'clock', args: ['', '-u'], keys: ['TZ'] },
  });

  await button(page, 'Add a connector').click();
  await field(page, 'Name').fill('tracker');
  await field(page, 'Where it runs').selectOption('On another server');
  await field(page, 'Address').fill(server.url);
  await optional(page, 'Headers').fill(`Authorization: Bearer \${TRACKER_TOKEN}`);
  await inspect(page, 'admin-connector');
  await submit(page, 'Save');
  await act(page, 'tracker', 'Edit');
  await field(page, 'Seconds for one call').fill('30');
  await submit(page, 'Save');
  expect(await berth.admin.connectors.get('tracker')).toMatchObject({
    needs: ['TRACKER_TOKEN'],
    definition: { timeout: 30 },
  });
  for (const moved of [{ url: `${server.url}/other` }, { command: 'env' }])
    await expect(
      berth.admin.connectors.set('tracker', { ...moved, keep_values: true }),
    ).rejects.toMatchObject(refusal('invalid_input'));
  await inspect(page, 'admin-connectors');
  await act(page, 'time', 'Remove');
  await submit(page, 'Remove');
  expect((await berth.admin.connectors.list()).connectors).toMatchObject([{ name: 'tracker' }]);
});

test('the groups are in French too, with what Berth ships', async () => {
  const page = await open(ann, '/admin/groups', { locale: 'fr-FR' });
  await page.getByText('Le travail courant est autorisé').waitFor();
  await page.getByText('Pour un enfant ou un invité').waitFor();
  await page.getByText('Règles (6)').first().click();
  await inspect(page, 'admin-groups-fr');
});

test('an admin sees who uses the disk, and sets a limit', async () => {
  await bob.put('film', Buffer.alloc(3e6));
  const page = await open(ann, '/admin/disk');
  await button(page, 'Disk limit of bob').click();
  await page.getByRole('combobox', { name: 'Limit' }).selectOption('A size of its own');
  await field(page, 'Gigabytes').fill('0.002');
  await submit(page, 'Set the limit');
  await page.getByText('Over the limit').waitFor();
  await inspect(page, 'admin-disk');
  expect((await bob.client.runtime.disk()).user.limit).toBe(2e6);
});
