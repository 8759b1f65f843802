import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { zoneNamed } from '../../src/core/zones.ts';
import { make } from '../packages/support.ts';
import type { Member } from '../support/berth.ts';
import { PASSWORD } from '../support/browser.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { drop, skillText, zipOf } from '../support/skills.ts';
import { act, addPerson, button, field, inspect, link, sharedChromium } from './support.ts';

const berth = sharedBerth();
const open = sharedChromium(berth);
let ann: Member;
let vic: Member;
beforeAll(async () => {
  ann = await addPerson(berth, 'ann', { role: 'admin' });
  vic = await addPerson(berth, 'vic', { role: 'viewer' });
});

const dialog = (page: Page) => page.getByRole('dialog');
const row = (page: Page, text: string | RegExp) => page.locator('main li').filter({ hasText: text });
const withKey = (key: string) => createClient({ url: berth.url, key });
async function submit(page: Page, name: string): Promise<void> {
  await button(dialog(page), name).click();
  await dialog(page).waitFor({ state: 'detached' });
}

test('a schedule is made, run, changed and deleted, in the zone that the device offers', async () => {
  await ann.client.timeZone.set('Asia/Tokyo');
  const page = await open(ann, '/schedules');
  await button(page, 'New schedule').click();
  await field(page, 'What to do').selectOption('command');
  await field(page, 'Command').fill('echo "<b>$(date +%Z)</b>"');
  await field(page, 'When').selectOption('week');
  await field(page, 'Time').fill('07:30');
  for (const day of ['Tuesday', 'Wednesday', 'Friday']) await field(page, day).uncheck();
  await field(page, /^Name/).fill('Zone check');
  await inspect(page, 'schedule-new');
  await submit(page, 'Save');
  await row(page, /Every Monday and Thursday at 0?7:30.* Next: .*7:30/).waitFor();
  expect((await ann.client.schedules.list()).schedules).toMatchObject([{ cron: '30 7 * * 1,4' }]);
  await inspect(page, 'schedules');

  await link(page, 'Zone check').click();
  await button(page, 'Run now').click();
  await page.getByText('<b>JST</b>', { exact: true }).waitFor();
  await inspect(page, 'schedule');
  await act(page, 'Zone check', 'Edit');
  expect(await field(page, 'Thursday').isChecked()).toBe(true);
  await field(page, 'When').selectOption('once');
  await field(page, 'Date and time').fill('2099-01-31T09:00');
  await submit(page, 'Save');
  expect((await ann.client.schedules.list()).schedules).toMatchObject([{ at: '2099-01-31T00:00:00.000Z' }]);
  await act(page, 'Zone check', 'Delete');
  await submit(page, 'Delete');
  await page.getByText('Nothing is scheduled').waitFor();

  const device = await page.evaluate(() => new Intl.DateTimeFormat().resolvedOptions().timeZone);
  await button(page, 'Use the device’s').click();
  await button(page, 'Use the device’s').waitFor({ state: 'detached' });
  expect(await ann.client.timeZone.get()).toMatchObject({ time_zone: zoneNamed(device), chosen: true });
  await link(page, 'Settings').click();
  await field(page, 'Your time zone').selectOption('box');
  await expect.poll(() => ann.client.timeZone.get()).toMatchObject({ chosen: false });
});

test('keys are shown once with snippets that work, apps are linked, and the log tells of it', async () => {
  const page = await open(ann, '/settings/keys');
  await button(page, 'New key').click();
  await field(page, 'Name').fill('<b>laptop</b>');
  await field(page, 'Expires').selectOption('30');
  await button(page, 'Make the key').click();
  const shown = dialog(page).locator('pre');
  const key = await shown.first().innerText();
  expect(await shown.last().innerText()).toContain(
    `${berth.url}/mcp --header "Authorization: Bearer ${key}"`,
  );
  await field(page, 'Use it with').selectOption('curl');
  await inspect(page, 'settings-key');
  await ann.put('hello.txt', '');
  const curl = await execa('sh', ['-c', await shown.last().innerText()], { env: { no_proxy: '*' } });
  expect(curl.stdout).toContain('hello.txt');
  const [made] = (await withKey(key).keys.list()).keys;
  expect(Math.round((Date.parse(made.expires_at) - Date.now()) / 86_400_000)).toBe(30);
  await submit(page, 'Done');
  expect(await page.content()).not.toContain(key);

  await button(page, 'New key').click();
  await field(page, 'Use it with').selectOption('open-webui');
  await button(page, 'Make the key').click();
  const app = withKey(await shown.first().innerText());
  expect(await app.me()).toMatchObject({ user: null, scopes: ['act_for_users'] });
  await submit(page, 'Done');
  await button(page, 'Link an app').click();
  await button(page, 'Get a code').click();
  await app.appUsers.link('her-id', await shown.innerText());
  await page.reload();
  await page
    .getByRole('region', { name: /^Other keys/ })
    .getByText('open-webui')
    .waitFor();
  await inspect(page, 'settings-keys');
  await button(row(page, 'As her-id'), 'Unlink').click();
  await submit(page, 'Unlink');
  await page.getByText('No app is linked.').waitFor();
  await button(row(page, '<b>laptop</b>'), 'Revoke').click();
  await submit(page, 'Revoke');
  await expect(withKey(key).me()).rejects.toMatchObject(refusal('unauthenticated'));

  for (let count = 0; count < 50; count++)
    await ann.client.secrets.set('CITY', { kind: 'variable', value: `${count}` });
  await link(page, 'Activity').click();
  await button(page, 'Show more').waitFor();
  expect(await row(page, 'Key revoked').count()).toBe(0);
  await button(page, 'Show more').click();
  await row(page, /Key revoked.*<b>laptop/)
    .locator('summary')
    .click();
  await inspect(page, 'settings-activity');
});

test('a secret is set, granted, shown and deleted, and a connector asks for its value', async () => {
  await ann.put('server.py', readFileSync(new URL('../connectors/server.py', import.meta.url), 'utf8'));
  const env = { TOKEN: `\${DEMO_TOKEN}` };
  const description = 'Looks things up in the family calendar.';
  await berth.admin.connectors.set('demo', { description, command: 'python3', args: ['server.py'], env });
  await berth.admin.connectors.set('faulty', { command: 'python3', args: ['absent.py'] });
  const stored = async () => (await ann.client.secrets.list()).secrets.find(({ name }) => name === 'FORGE');

  const page = await open(ann, '/settings/secrets');
  await button(page, 'Add').click();
  await field(page, 'Name').fill('FORGE');
  await field(page, 'Value').fill('a-long-token\n');
  await field(page, 'Sites').fill('one.example, two.example');
  await field(page, 'git').check();
  await inspect(page, 'settings-secret');
  await submit(page, 'Save');
  await act(page, 'FORGE', 'Change what may use it');
  await field(page, 'gh').check();
  await submit(page, 'Save');
  expect(await stored()).toMatchObject({
    hosts: ['one.example', 'two.example'],
    agents: ['assistant', 'kid', 'project-coordinator'],
  });
  expect((await stored()).binaries.sort()).toEqual(['gh', 'git']);
  await inspect(page, 'settings-secrets');

  await button(page, 'Add').click();
  await field(page, 'Name').fill('FORGE');
  await field(page, 'Value').fill('another');
  await field(page, 'Kind').selectOption('variable');
  await button(page, 'Save').click();
  await page.getByText('You already have FORGE.').waitFor();
  await submit(page, 'Cancel');
  await act(page, 'FORGE', 'Show the value');
  expect(await dialog(page).locator('pre').textContent()).toBe('a-long-token');
  await submit(page, 'Close');
  await act(page, 'FORGE', 'Delete');
  await submit(page, 'Delete');
  expect(await stored()).toBeUndefined();

  await link(page, 'Connectors').click();
  await button(page, 'Set it').click();
  await field(page, 'Value').fill('her-own');
  await submit(page, 'Save');
  await button(page, 'Turn on').last().click();
  await page.getByRole('alert').filter({ hasText: 'absent.py' }).waitFor();
  await button(page, 'Turn on').first().click();
  await page.getByText('8 tools').click();
  await page.getByText('echo', { exact: true }).waitFor();
  await inspect(page, 'settings-connectors');
  await button(page, 'Turn off').click();
  await page.getByText('8 tools').waitFor({ state: 'detached' });
  expect((await ann.client.connectors.get('demo')).on).toBe(false);
});

test('a skill is added from a ZIP or from git, read, given its packages, deleted and restored', async () => {
  await make(ann, 'deb helper 1; publish');
  const text = `${skillText('pdf', 'Our own way with PDFs.', 'deps: [git, helper]\n')}\nUse **staples**.`;
  const bytes = [...(await zipOf({ 'pdf/SKILL.md': text, 'pdf/forms/a b.txt': '' }))];
  const page = await open(ann, '/skills');
  await link(page, 'xlsx').waitFor();
  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], 'pdf.zip'));
    dispatchEvent(new DragEvent('drop', { dataTransfer }));
  }, bytes);
  await dialog(page).waitFor();
  await inspect(page, 'skills-add');
  await submit(page, 'Add');
  await page.locator('strong', { hasText: 'staples' }).waitFor();
  expect(await page.locator('main').innerText()).not.toContain('description:');
  const file = new URL(await link(page, 'forms/a b.txt').getAttribute('href'), berth.url);
  expect(file.searchParams.get('path')).toBe('skills/ann/pdf/forms/a b.txt');
  await button(page, 'Check my computer').click();
  await row(page, /git.*Installed/).waitFor();
  await row(page, /helper.*Missing/).waitFor();
  await inspect(page, 'skill');
  await button(page, 'Install what is missing').click();
  await row(page, /helper.*Installed/).waitFor();

  await act(page, 'pdf', 'Delete');
  await submit(page, 'Delete');
  await button(page.getByRole('region', { name: /^Notices/ }), 'Restore').click();
  await row(page, /^pdf.*Built in.*Not in use/).waitFor();

  await ann.put('kit/tools/tea/SKILL.md', skillText('tea'));
  await ann.sh(
    'cd kit && git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm x',
  );
  await ann.run('git daemon --listen=127.0.0.1 --export-all --base-path=.', { background: true });
  await ann.sh('until git ls-remote git://127.0.0.1/kit; do sleep 0.1; done');
  await button(page, 'Add a skill').click();
  await field(page, 'From').selectOption('git');
  await field(page, 'Address').fill('git://127.0.0.1/kit');
  await field(page, 'Add it for everybody').check();
  await button(page, 'Add').click();
  await page.getByRole('alert').filter({ hasText: '"tools/tea"' }).waitFor();
  await field(page, /^Folder/).fill('tools/tea');
  await submit(page, 'Add');
  expect((await vic.client.skills.overview('global', 'tea')).files).toContain('SKILL.md');
  await act(page, 'tea', 'Delete');
  await submit(page, 'Delete');
  expect((await vic.client.skills.previous()).previous).toEqual([]);
  await page.getByText('Recently deleted').click();
  await button(row(page, /^tea/), 'Restore').click();
  await link(page, 'tea').waitFor();
  await inspect(page, 'skills');
});

test('a viewer searches 2,000 skills, and is offered no change', async () => {
  const many = Array.from({ length: 1998 }, (_, n) => [
    `many-${n}/SKILL.md`,
    skillText(`many-${n}`, `Café ${n}.`),
  ]);
  drop(join(berth.dataDir, 'skills'), { ...Object.fromEntries(many), '50% #1/SKILL.md': 'No front matter' });
  const ready = async () =>
    (await vic.client.skills.list()).skills.filter(({ id, valid, problem }) =>
      id.startsWith('many-') ? valid : problem?.includes('front matter'),
    ).length;
  await expect.poll(ready, { interval: 500, timeout: 120_000 }).toBe(1999);
  const page = await open(vic, '/skills');
  await link(page, 'many-0').waitFor();
  expect(await page.locator('main li').count()).toBe(50);
  expect(await button(page, 'Add a skill').count()).toBe(0);
  await field(page, 'Search').fill('CAFE 1997');
  await page.getByText('1 skill', { exact: true }).waitFor();
  await field(page, 'Search').fill('50%');
  await link(page, '50% #1').click();
  await page.reload();
  await page.getByRole('alert').filter({ hasText: 'no front matter' }).waitFor();
  await page.locator('pre', { hasText: 'No front matter' }).waitFor();
  expect(await button(page, /^Actions/).count()).toBe(0);
});

test('the group, blocks, password, devices, theme and language are the member’s own to change', async () => {
  await berth.admin.users.update('vic', { allowed_groups: ['default', 'restricted'] });
  const page = await open(vic, '/settings');
  await button(row(page, 'restricted'), 'Switch').click();
  await submit(page, 'Switch');
  await row(page, /^restricted.*In use/).waitFor();
  await button(page, 'Block somebody').click();
  await field(page, 'Username').fill('ann');
  await submit(page, 'Block');
  await button(page, 'Unblock').waitFor();
  await inspect(page, 'settings');
  await button(page, 'Unblock').click();
  await page.getByText('You have blocked nobody.').waitFor();

  await button(page, 'Change password').click();
  await field(page, 'Current password').fill(PASSWORD);
  await field(page, 'New password').fill('a new password');
  await field(page, 'Password again').fill('a new password');
  await submit(page, 'Save');
  const data = { username: 'vic', password: 'a new password' };
  await createClient({ url: berth.url }).signIn(data.username, data.password);
  await link(page, 'Devices').click();
  await page.reload();
  await button(page, 'End').waitFor();
  await inspect(page, 'settings-devices');
  await button(page, 'End').click();
  await button(page, 'End').waitFor({ state: 'detached' });

  await link(page, 'General').click();
  await field(page, 'Theme').selectOption('dark');
  await field(page, 'Language').selectOption('fr');
  await page.reload();
  await button(page, 'Changer le mot de passe').waitFor();
  expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
  await inspect(page, 'settings-fr');
  await link(page, 'Appareils').click();
  await button(page, 'Se déconnecter partout').click();
  await button(dialog(page), 'Se déconnecter partout').click();
  await page.waitForURL(/sign-in/);
  expect((await berth.admin.signIns.list('vic')).sign_ins).toEqual([]);
});
