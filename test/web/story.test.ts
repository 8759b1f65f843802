import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ScriptedModel } from '../chat/scripted-model.ts';
import { PASSWORD } from '../support/browser.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { act, button, field, inspect, link, PHONE, sharedChromium } from './support.ts';

// In order: each test goes on from the one before it.

const berth = sharedBerth();
const open = sharedChromium(berth);
const model = new ScriptedModel();
beforeAll(() => model.start());
afterAll(() => model.close());

const ann = { name: 'ann' };

async function join(page, username: string, again = PASSWORD) {
  await field(page, 'Username').fill(username);
  await field(page, 'Password').fill(PASSWORD);
  await field(page, 'Password again').fill(again);
  await page.keyboard.press('Enter');
}

test('the first run makes the admin, and the chat says how to add a model', async () => {
  const address = /http\S+\/setup#\w+/.exec(berth.output)[0];
  const page = await open(undefined, address);
  await join(page, 'ann', 'another one');
  await page.getByText('The two passwords differ.').waitFor();
  await inspect(page, 'setup');
  await join(page, 'ann');
  await page.getByText('The computers are ready.').waitFor();
  await inspect(page, 'welcome');
  await link(page, 'Start using Berth').click();
  await link(page, 'Add a model').waitFor();
  await inspect(page, 'chat-no-model');
  await page.goto(address);
  await page.getByText('This link has been used').waitFor();
});

test('invite, share read-only, upload, ask, approve, open the result, delete it and get it back', async () => {
  const hers = await open(ann, '/admin');
  await button(hers, 'Invite somebody').click();
  await button(hers, 'Make a link').click();
  const his = await open(undefined, await hers.locator('pre').innerText(), { viewport: PHONE });
  await join(his, 'bob');
  await his.getByText('Ask an admin to add one').waitFor();

  await hers.goto('/admin/models');
  await button(hers, 'Add a model').first().click();
  await field(hers, 'Where does the model run?').selectOption('Another server');
  await field(hers, 'Address').fill(model.url);
  model.routes['/v1/models'] = () => [200, { data: [{ id: 'scripted', context_length: 65_536 }] }];
  model.script({ calls: [['report_ready', { word: 'ready' }]] });
  await button(hers, 'Show its models').click();
  await field(hers, 'Model').selectOption('scripted');
  await button(hers, 'Test and add').click();
  await hers.getByRole('dialog').waitFor({ state: 'detached' });

  await link(hers, 'Projects').click();
  await button(hers, 'New project').click();
  await field(hers, 'Name').fill('Holiday');
  await hers.getByLabel('Description').fill('Two weeks by the sea');
  await button(hers, 'Create').click();
  await link(hers, 'Sharing').click();
  await hers.locator('datalist option[value="bob"]').waitFor({ state: 'attached' });
  await field(hers, 'Username').fill('Bob');
  await button(hers, 'Share').click();
  await button(hers, 'Actions for bob').waitFor();
  await inspect(hers, 'project-sharing');

  const parts = hers.getByRole('navigation', { name: 'Parts of the project' });
  await link(parts, 'Files').click();
  const costs = { name: 'costs.csv', mimeType: 'text/csv', buffer: Buffer.from('Ferry,240\nHouse,900\n') };
  await hers.locator('input[multiple]').setInputFiles(costs);
  await link(hers, 'costs.csv').waitFor();
  await inspect(hers, 'project-files');

  model.script(
    {
      calls: [
        [
          'execute_cmd',
          { command: `awk -F, '{ sum += $2 } END { print "# Total: " sum }' costs.csv >total.md` },
        ],
      ],
    },
    { calls: [['write_file', { path: 'shared-memory/holiday.md', content: 'See total.md' }]] },
    { calls: [['present_file', { path: 'total.md' }]] },
    { text: 'Here is the total.' },
  );
  await link(parts, 'Chat').click();
  await field(hers, 'Message').fill('Add up costs.csv, and tell the family');
  await inspect(hers, 'project-chat');
  await button(hers, 'Send').click();
  await button(hers, 'Approve once').click();
  await hers.getByText('Here is the total.').waitFor();
  await link(hers, 'total.md').click();
  await hers.getByRole('heading', { name: 'Total: 1140' }).waitFor();

  await link(his, 'Projects').click();
  await his.getByText('By ann').waitFor();
  await inspect(his, 'projects');
  await link(his, 'Holiday').click();
  await link(his, 'total.md').waitFor();
  await inspect(his, 'project-read-only');
  expect(await his.getByText('Read-only').count()).toBeGreaterThan(0);
  expect(await his.locator('input[multiple]').count()).toBe(0);

  await act(hers, 'total.md', 'Delete');
  await link(his, 'total.md').waitFor({ state: 'detached' });
  await button(hers, 'Trash').click();
  await button(hers, 'Restore total.md').click();
  await link(his, 'total.md').click();
  await his.getByRole('heading', { name: 'Total: 1140' }).waitFor();
});

test('an agent runs rm -rf on a shared folder, and a member gets it back', async () => {
  await berth.admin.folders.create('Family');
  for (const name of ['ann', 'bob']) await berth.admin.folders.setMember('Family', name, 'write');
  const files = berth.as('ann').files;
  await files.upload('shared/Family/Photos/beach.txt', 'sand');
  await files.upload('shared/Family/recipes.md', '# Pancakes');

  const his = await open({ name: 'bob' }, '/files?path=shared/Family');
  await button(his, 'Earlier versions').click();
  await button(his, 'Take a snapshot now').click();
  await button(his, 'Restore this folder').waitFor();

  model.script(
    { calls: [['execute_cmd', { command: 'cd ~/shared/Family && rm -rf ./*' }]] },
    { text: 'All tidy.' },
  );
  const hers = await open(ann, '/chat');
  await field(hers, 'Message').fill('Tidy up the family folder');
  await button(hers, 'Send').click();
  await button(hers, 'Approve once').click();
  await hers.getByText('All tidy.').waitFor();
  expect((await files.list({ path: 'shared/Family' })).content.entries).toEqual([]);

  await his.goto('/files?path=shared/Family&trash=1');
  await link(his, 'Earlier versions').click();
  await button(his, 'Restore recipes.md').waitFor();
  await inspect(his, 'files-past');
  await button(his, 'Restore this folder').click();
  await button(his.getByRole('dialog'), 'Restore').click();
  await button(his, 'Undo: Family').waitFor();
  await button(his, 'Restore recipes.md').waitFor({ state: 'detached' });
  expect(await (await files.download('shared/Family/Photos/beach.txt')).text()).toBe('sand');
  await button(his, 'Undo: Family').click();
  await button(his, 'Restore recipes.md').click();
  await button(his, 'Undo: recipes.md').waitFor();
  expect((await files.list({ path: 'shared/Family' })).content.entries).toMatchObject([
    { name: 'recipes.md' },
  ]);

  await hers.goto('/admin/backups');
  await hers.getByText('No backup has left this box yet.').waitFor();
  await inspect(hers, 'admin-backups');
});

test('removing somebody warns that it restarts their computer', async () => {
  const page = await open(ann, '/projects/ann/holiday/sharing');
  await act(page, 'bob', 'Remove');
  await page.getByRole('dialog').getByText('This restarts the computer of bob').waitFor();
  await button(page.getByRole('dialog'), 'Remove').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await berth.as('bob').projects.list()).projects).toEqual([]);
});

test('signing in goes back to the page that asked, by keyboard alone, and never to another site', async () => {
  const page = await open(undefined, '/projects?x=1', { locale: 'fr-CH' });
  const signIn = async (password: string) => {
    await field(page, 'Identifiant').fill('Bob');
    await page.keyboard.press('Tab');
    await page.keyboard.type(`${password}\n`);
  };
  await signIn('wrong');
  await page.getByText('ne correspondent pas').waitFor();
  await inspect(page, 'sign-in-fr');
  await signIn(PASSWORD);
  await page.getByText('Aucun projet pour l’instant').waitFor();
  expect(page.url()).toBe(`${berth.url}/projects?x=1`);
  await inspect(page, 'projects-empty-fr');

  await page.goto('/sign-in?next=//example.invalid/');
  await signIn(PASSWORD);
  await page.waitForURL(`${berth.url}/chat`);
  // From elsewhere: the open page finds out by itself.
  await berth.admin.signIns.endAll('bob');
  await page.waitForURL(`${berth.url}/sign-in`);
});

test('a device is paired by its code, across a reload', async () => {
  const page = await open(undefined, '/pair');
  await field(page, 'Username').fill('bob');
  await button(page, 'Get a code').click();
  const code = await page.locator('output').innerText();
  await page.reload();
  expect(await page.locator('output').innerText()).toBe(code);
  await inspect(page, 'pair');
  await berth.admin.pairings.approve('bob', code);
  await page.getByText('Hello, bob').waitFor();
  await button(page, 'Sign out').click();
  await button(page, 'Sign in').waitFor();
});

test('a part of the app that fails to load once is asked for again', async () => {
  const page = await open(ann, '/approvals');
  await page.getByText('Nothing is waiting').waitFor();
  await page.route('**/assets/*.js', (route) => route.abort(), { times: 1 });
  await link(page, 'Projects').click();
  await link(page, 'Holiday').waitFor();
});

describe('in the whole browser', () => {
  // The headless shell finds nothing wrong with installing any page.
  const open = sharedChromium(berth, { whole: true });

  test('the first load is under 200 KB of gzipped script, and the app can be installed', async () => {
    const page = await open(ann, '/healthz');
    const scripts = [];
    page.on(
      'response',
      (response) => response.request().resourceType() === 'script' && scripts.push(response),
    );
    await page.goto('/');
    await field(page, 'Message').waitFor();
    const sizes = await Promise.all(scripts.map(async (script) => gzipSync(await script.body()).length));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    expect(total).toBeGreaterThan(50_000);
    expect(total).toBeLessThan(200_000);
    expect(scripts[0].headers()['content-encoding']).toBe('gzip');

    const session = await page.context().newCDPSession(page);
    expect(await session.send('Page.getAppManifest')).toMatchObject({
      errors: [],
      data: expect.stringContaining('standalone'),
    });
    const { installabilityErrors } = await session.send('Page.getInstallabilityErrors');
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  });
});
