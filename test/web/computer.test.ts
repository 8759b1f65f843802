import { beforeAll, expect, test } from 'vitest';
import { reachOf } from '../../src/core/reach.ts';
import { drift } from '../../src/runtime/drift.ts';
import { desiredSpec } from '../../src/runtime/spec.ts';
import { readReason } from '../../src/web/computer/reasons.ts';
import { GithubServer } from '../packages/github-server.ts';
import { elf } from '../packages/github-support.ts';
import { make } from '../packages/support.ts';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { act, addPerson, button, field, inspect, link, PHONE, sharedChromium } from './support.ts';

const berth = sharedBerth();
const open = sharedChromium(berth);
let ann: Member;
beforeAll(async () => {
  ann = await addPerson(berth, 'ann', { role: 'admin' });
});

const section = (page, name: string) => page.getByRole('region', { name, exact: true });
const dialog = (page) => page.getByRole('dialog');

test('every reason that drift gives has plain words', () => {
  const site = { installation: 'i', owner: { uid: 1, gid: 2 }, limits: { memoryBytes: 1, cpus: 1, pids: 1 } };
  const share = { source: '/a', target: '/root/shared/a', writable: true };
  const spec = (plan = {}) =>
    desiredSpec(site, 'id', { mounts: [share], sealed: false, reach: reachOf('internet'), ...plan }, 'image');
  const changes = [
    { ...spec(), image: 'next', user: '3:3', init: false },
    spec({ sealed: true }),
    spec({ reach: reachOf('none') }),
    spec({ reach: reachOf('internet', ['10.0.0.1']) }),
    spec({ mounts: [] }),
    spec({ mounts: [{ ...share, writable: false }] }),
    spec({ mounts: [{ ...share, target: '/root/shared/b' }] }),
    spec({ atMost: { memoryBytes: 1, cpus: 0.5 } }),
  ];
  const reasons = changes.flatMap((other) => [...drift(spec(), other), ...drift(other, spec())]);
  expect(reasons.length).toBeGreaterThan(2 * changes.length);
  expect(reasons.filter(({ reason }) => !readReason(reason))).toEqual([]);
});

test('the overview shows usage, opens a preview, ends a program and restarts', async () => {
  await ann.put('site/index.html', '<h1>Our recipes</h1>');
  await ann.run('exec python3 -m http.server 8000 -d site', { background: true });
  await ann.startJob();
  const page = await open(ann, '/computer');
  await page.getByRole('figure', { name: /^Memory [\d.]+ MB of [\d.]+ GB/ }).waitFor();
  await page.getByRole('figure', { name: /^Disk [\d.]+ kB/ }).waitFor();
  await page.getByText('sleep 3600').waitFor();
  await button(page, 'Open preview').waitFor();
  await inspect(page, 'computer');

  const [tab] = await Promise.all([
    page.context().waitForEvent('page'),
    button(page, 'Open preview').click(),
  ]);
  await tab.getByRole('heading', { name: 'Our recipes' }).waitFor();
  expect(await tab.evaluate('opener')).toBeNull();
  await tab.close();

  await button(page, /^End sleep/).click();
  await button(dialog(page), 'End').click();
  await page.getByText('sleep 3600').waitFor({ state: 'detached' });
  await button(page, 'Restart').click();
  await button(dialog(page), 'Restart').click();
  await page.getByText('A restart was asked for.').waitFor();
  await page.getByText('Nothing is running right now.').waitFor();
  await page.getByRole('switch', { name: /^Always awake/ }).click();
  await expect.poll(async () => (await ann.client.runtime.status()).always_awake).toBe(true);
});

test('a terminal resizes, comes back after a reload or a lost socket, and has the keys that a phone lacks', async () => {
  const page = await open(ann, '/computer/terminal');
  const shows = (text: string | RegExp) =>
    page.locator('.xterm-rows > div', { hasText: text }).first().waitFor();
  const type = (line: string) => page.keyboard.type(`${line}\n`);
  await button(page, 'Open a terminal').waitFor();
  await inspect(page, 'computer-terminal-empty');
  await button(page, 'Open a terminal').click();
  await shows('$');
  await type(String.raw`x=41; printf '\e[38;2;160;0;90mpink\e[m\n'; ls -a /`);
  const pink = page.locator('.xterm-rows').getByText('pink', { exact: true });
  await expect.poll(() => pink.evaluate((span) => getComputedStyle(span).color)).toBe('rgb(160, 0, 90)');
  await inspect(page, 'computer-terminal');
  await page.keyboard.press('Shift+Tab');
  expect(await page.evaluate('document.activeElement.type')).toBe('checkbox');

  const sockets = [];
  await page.routeWebSocket(/socket/, (socket) => sockets.push(socket.connectToServer()));
  await page.reload();
  await shows('pink');
  await sockets[0].close();
  await expect.poll(() => sockets.length).toBe(2);
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
  await page.setViewportSize(PHONE);
  await expect.poll(async () => (await ann.client.terminals.list()).terminals[0].cols).toBeLessThan(50);
  await type('echo got $((++x))');
  await shows('got 42');
  await button(page, 'Up').click();
  await type('');
  await shows('got 43');
  await type("sh -c 'echo wait$((1+1)); exec sleep 999'");
  await shows('wait2');
  await button(page, 'Ctrl').click();
  await page.keyboard.type('c');
  await expect.poll(async () => (await ann.client.runtime.processes()).processes.length).toBe(1);

  await button(page, 'New terminal').click();
  await button(page, 'Close terminal').and(page.locator(':text("Terminal 2") + *')).waitFor();
  await shows('$');
  await type('exit');
  await page.getByText('This terminal has ended').waitFor();
  await link(page, 'Terminal 1').click();
  await shows('got 43');
  await button(page, 'Close terminal').click();
  await button(dialog(page), 'Close terminal').click();
  await button(page, 'Open a terminal').waitFor();
});

test('packages are installed, updated and removed, and an admin picks a release and goes back', async () => {
  const github = await new GithubServer().start();
  const files = (tag: string) => ({
    'tool-linux-amd64': elf(tag),
    'tool-linux-arm64': elf(tag, { machine: 183 }),
  });
  github.publish('acme/tool', 'v1.0.0', files('v1.0.0'));
  github.publish('acme/tool', 'v1.1.0', files('v1.1.0'));
  github.publish('acme/tool', 'v2.0.0-rc1', { 'tool.exe': 'x' }, { prerelease: true });
  await berth.stop();
  await berth.start({ BERTH_GITHUB_API_URL: github.url });
  await make(ann, 'wheel hello 1.0; wheel hello 2.0');
  const page = await open(ann, '/computer/packages');
  const finish = async (text: string) => {
    await dialog(page).getByText(text, { exact: true }).waitFor();
    await button(page, 'Back to packages').click();
  };
  await field(page, 'Kind').selectOption('pip');
  await field(page, 'Package name').fill('no such');
  await button(page, 'Install').click();
  await finish('Check what you entered');
  await field(page, 'Package name').fill('hello==1.0');
  await button(page, 'Install').click();
  await dialog(page).getByText('Now installed: hello 1.0').waitFor();
  await dialog(page).locator('pre', { hasText: 'Successfully installed' }).waitFor();
  await inspect(page, 'computer-install');
  await button(page, 'Back to packages').click();

  await button(page, 'Add a tool').click();
  await field(page, 'GitHub repository').fill('https://github.com/acme/tool/releases');
  await button(page, 'Show releases').click();
  await page.getByText('no build for this machine').waitFor();
  await inspect(page, 'computer-releases');
  await button(page, 'Install v1.0.0').click();
  await finish('Now installed: acme/tool v1.0.0');
  await act(page, 'acme/tool', 'Choose a release');
  await button(page, 'Install: Newest stable release').click();
  await finish('Now installed: acme/tool v1.1.0');
  await act(page, 'acme/tool', 'Go back to v1.0.0');
  await finish('Now installed: acme/tool v1.0.0');

  await button(page, 'Check for updates').click();
  await page.getByText('1.0 → 2.0').waitFor();
  await inspect(page, 'computer-packages');
  await button(page, 'Update hello').click();
  await finish('Now installed: hello 2.0');
  await page.getByText('Everything is up to date.').waitFor();
  await act(page, 'hello', 'Remove');
  await button(dialog(page), 'Remove').click();
  await finish('Done');
  await section(page, 'Installed').getByText('Nothing yet').waitFor();
});

test('an offline computer says why, a waiting restart shows, and an admin sees both', async () => {
  await berth.admin.groups.set('offline', { network: 'none' });
  await berth.admin.users.update('ann', { group: 'offline' });
  await ann.startJob();
  await berth.admin.users.update('ann', { group: 'default' });
  await ann.client.runtime.ensure();
  const page = await open(ann, '/computer/packages', { locale: 'fr-FR' });
  await page.getByText('Votre ordinateur n’a pas de réseau').waitFor();
  expect(await button(page, 'Installer').count()).toBe(0);
  await link(page, 'Vue d’ensemble').click();
  await page.getByText('Un redémarrage est en attente').waitFor();
  await page.getByText('sleep 3600').waitFor();
  await inspect(page, 'computer-fr');

  await page.goto('/admin/computers');
  await page.getByText('Redémarre d’ici le').waitFor();
  await button(page, 'Actions pour ann').click();
  await page.getByRole('menuitem', { name: 'Redémarrer' }).click();
  await button(dialog(page), 'Redémarrer').click();
  await page.getByText('Un administrateur l’a redémarré.').waitFor();

  // The real ones would go to a registry and probe the network. The tests of the daemon cover them.
  const findings = [{ name: 'limits', state: 'warning', detail: 'No memory limit.', fix: 'enable it.' }];
  await page.route('**/v1/doctor', (route) => route.fulfill({ json: { findings } }));
  const events = [
    { type: 'progress', message: 'Building the base image' },
    { type: 'error', error: { code: 'image_unavailable', message: 'The mirror is down.' } },
  ];
  const body = events.map((event) => `${JSON.stringify(event)}\n`).join('');
  await page.route('**/v1/image/refresh', (route) => route.fulfill({ body }));
  await button(page, 'Lancer le diagnostic').click();
  await page.getByText('Pour corriger : enable it.').waitFor();
  await button(page, 'Reconstruire').click();
  await button(dialog(page), 'Reconstruire').click();
  await page.locator('pre', { hasText: 'Building the base image' }).waitFor();
  await page.getByText('The mirror is down.').waitFor();
  await inspect(page, 'admin-computers-fr');
});

test('somebody who may run nothing is told so, and looking is not audited as a refusal', async () => {
  await berth.admin.groups.set('quiet', { rules: [{ effect: 'deny', tool: ['execute_cmd'] }] });
  await berth.admin.users.update('ann', { group: 'quiet' });
  const page = await open(ann, '/computer');
  await page.getByRole('figure', { name: /^Memory \d/ }).waitFor();
  expect(await button(page, 'Restart').count()).toBe(0);
  await link(page, 'Terminal').click();
  await page.getByText('There is no terminal for you').waitFor();
  await page.getByText('Your security group does not allow').waitFor();
  expect(berth.logged('security.policy_denied')).toEqual([]);
});
