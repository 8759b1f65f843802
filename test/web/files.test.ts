import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { normalise, shown } from '../../src/namespace/paths.ts';
import { tidy } from '../../src/web/files/paths.ts';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { act, addPerson, button, field, inspect, link, PHONE, sharedChromium } from './support.ts';

const berth = sharedBerth();
const open = sharedChromium(berth);
let ann: Member;
beforeAll(async () => {
  ann = await addPerson(berth, 'ann');
  await berth.admin.folders.create('Family Photos');
  await berth.admin.folders.setMember('Family Photos', 'ann', 'read');
  await ann.client.projects.create({ name: 'Kitchen Remodel' });
});

const at = (path: string) => `/files?${new URLSearchParams({ path })}`;
const rows = (page) => page.locator('li[aria-posinset] a');
const names = (page) => expect.poll(() => rows(page).allTextContents(), { timeout: 60_000 });
const stored = (path: string) => expect.poll(() => ann.list(path, { depth: 9 }), { timeout: 60_000 });
const text = (name: string, content: string) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(content),
});
const heading = (page, name: string) => page.getByRole('heading', { name, exact: true }).waitFor();

test('the app spells any path as the daemon does', () => {
  const parts = fc.array(fc.constantFrom('', '.', '..', '~', 'root', 'a', 'b c', '~a'), { maxLength: 6 });
  fc.assert(
    fc.property(parts, (some) => tidy(some.join('/')) === shown(normalise(some.join('/')))),
    { seed: 1, numRuns: 500 },
  );
});

test('a folder follows the shell, and its files are renamed, moved, deleted and brought back', async () => {
  const odd = '<b>100%25 & #1?.txt';
  await ann.put('house/Budget 10.csv', 'a,b\n1,2\n');
  await ann.put('house/Budget 9.csv', 'a');
  await ann.put('house/.secret', '');
  await ann.put(`house/Bills/${odd}`, 'odd');
  const page = await open(ann, at('/root/house/Bills/../'));
  await names(page).toEqual(['Bills', 'Budget 9.csv', 'Budget 10.csv']);
  await ann.sh('head -c 2000 /dev/zero >> "house/Budget 9.csv"; echo hi > house/plan.md');
  await button(page, 'Size').click();
  await names(page).toEqual(['Bills', 'Budget 9.csv', 'Budget 10.csv', 'plan.md']);
  await inspect(page, 'files');

  // A key acts on the row that has the focus, wherever that row is by now.
  await link(page, 'plan.md').focus();
  await ann.put('house/big.txt', 'x'.repeat(3000));
  await names(page).toContain('big.txt');
  await page.keyboard.press('F2');
  expect(await field(page, 'Name').inputValue()).toBe('plan.md');
  await page.keyboard.press('Escape');
  await link(page, 'big.txt').press('Delete');
  await expect.poll(() => page.locator(':focus').allTextContents()).toEqual(['Budget 9.csv']);
  await button(page, 'Undo').locator('+ button').click();

  await act(page, 'plan.md', 'Rename');
  await field(page, 'Name').fill('Bills');
  await button(page, 'Rename').click();
  await page.getByText('“Bills” is already here').waitFor();
  await field(page, 'Name').fill('Plan.md');
  await button(page, 'Rename').click();
  await field(page, 'Select Plan.md').check();
  await field(page, 'Select Budget 9.csv').click({ modifiers: ['Shift'] });
  await button(page, 'Move').click();
  await button(page.getByRole('dialog'), 'Bills').click();
  await inspect(page, 'files-move');
  await button(page, 'Move here').click();
  // A toast stays while the pointer is on it.
  await button(page, 'Undo').hover();
  await names(page).toEqual(['Bills']);
  await button(page, 'Undo').click();
  await names(page).toHaveLength(4);
  await act(page, 'house', 'Show hidden files');
  await names(page).toContain('.secret');

  await rows(page).first().click();
  await link(page, odd).click();
  await heading(page, odd);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    link(page, 'Download').first().click(),
  ]);
  expect(new URL(download.url()).searchParams.get('path')).toBe(`house/Bills/${odd}`);
  await inspect(page, 'files-file');
  await act(page, odd, 'Delete');
  await button(page, 'Undo').hover();
  await page.getByText('Nothing here yet').waitFor();
  await button(page, 'Undo').click();
  await link(page, odd).press('Delete');
  await names(page).toEqual([]);

  await ann.put(`house/Bills/${odd}`, 'newer');
  await ann.client.files.delete('house/Plan.md');
  await button(page, 'Trash').click();
  await button(page, `Restore ${odd}`).waitFor();
  await inspect(page, 'files-trash');
  await button(page, `Restore ${odd}`).click();
  await button(page.getByRole('dialog'), 'Restore').click();
  await stored('house/Bills').toHaveLength(2);
  expect(await ann.get('house/Bills/<b>100%25 & #1? (2).txt')).toBe('odd');
  await button(page, 'Empty the trash').click();
  await button(page, 'Delete for good').click();
  await page.getByText('The trash is empty').waitFor();
});

test('an upload replaces nothing unasked, takes folders and drops, and can be cancelled', async () => {
  await ann.put('in/a.txt', 'old');
  const page = await open(ann, at('in'));
  await names(page).toEqual(['a.txt']);
  const choose = (...files) => page.locator('input[multiple]').setInputFiles(files);
  await choose(text('a.txt', 'new'), text('b.txt', 'b'));
  await page.getByText('This name is already here').waitFor();
  await inspect(page, 'files-clash');
  await button(page, 'Keep both').click();
  await names(page).toEqual(['a (2).txt', 'a.txt', 'b.txt']);
  expect([await ann.get('in/a.txt'), await ann.get('in/a (2).txt')]).toEqual(['old', 'new']);
  await choose(text('a.txt', 'newest'));
  await button(page, 'Replace').click();
  await expect.poll(() => ann.get('in/a.txt'), { timeout: 60_000 }).toBe('newest');

  const trip = join(ann.home, '.outside', 'Trip');
  mkdirSync(join(trip, 'Day 1'), { recursive: true });
  writeFileSync(join(trip, 'Day 1', 'sea.txt'), 'sea');
  await page.locator('input[webkitdirectory]').setInputFiles(trip);
  await stored('in').toContain('in/Trip/Day 1/sea.txt');

  const dropped = join(ann.home, '.outside', 'Dropped');
  mkdirSync(join(dropped, 'empty'), { recursive: true });
  writeFileSync(join(dropped, 'c.txt'), 'c');
  const chromium = await page.context().newCDPSession(page);
  const data = { items: [], files: [dropped], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await chromium.send('Input.dispatchDragEvent', { type, x: 900, y: 600, data });
  await stored('in').toEqual(expect.arrayContaining(['in/Dropped/c.txt', 'in/Dropped/empty']));

  // Each of these is held back: one until its name is taken, and one for ever.
  await page.route(/late\.txt$/, (route) => ann.put('in/late.txt', 'first').then(() => route.continue()));
  await page.route(/never\.txt$/, () => undefined);
  await choose(text('late.txt', 'second'));
  await page.getByText('That name was taken meanwhile').waitFor();
  expect(await ann.get('in/late.txt')).toBe('first');
  await choose(text('never.txt', 'x'));
  await page.getByRole('progressbar').waitFor();
  await inspect(page, 'files-uploading');
  await button(page, 'Cancel').click();
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
  expect(await ann.list('in')).not.toContain('in/never.txt');
});

test('on a phone and in French, every place is in reach, and a search covers memory', async () => {
  await ann.put('user-memory/cuisine/goûts.md', 'Ann aime la crème brûlée.\n');
  await ann.put('Recettes/Crème anglaise.md', 'Du lait.\n');
  await ann.put('/tmp/brouillon.txt', '');
  const page = await open(ann, '/files', { viewport: PHONE, locale: 'fr-FR' });
  const visit = async (place: string) => {
    await button(page, 'Emplacements').click();
    await link(page.getByRole('dialog'), place).click();
    await heading(page, place);
  };
  await field(page, 'Rechercher').fill('crème');
  await field(page, 'Rechercher').press('Enter');
  await link(page, 'Crème anglaise.md').waitFor();
  await link(page, 'goûts.md').waitFor();
  await page.setViewportSize({ width: 1440, height: 900 });
  await inspect(page, 'files-search');
  await page.setViewportSize(PHONE);

  await visit('Ma mémoire');
  await rows(page).getByText('cuisine').press('Delete');
  await button(page, 'Annuler').hover();
  await page.getByText('Rien ici pour le moment').waitFor();
  await button(page, 'Annuler').click();
  await stored('user-memory').toContain('user-memory/cuisine/goûts.md');
  await button(page, 'Nouveau').click();
  await page.getByRole('menuitem', { name: 'Nouveau fichier texte' }).click();
  await button(page, 'Créer').click();
  await heading(page, 'Note.md');
  await button(page, 'Historique').waitFor();

  await visit('Dossiers partagés');
  await page.locator('li[aria-posinset]', { hasText: 'Lecture seule' }).getByRole('link').click();
  await heading(page, 'Family Photos');
  await field(page, 'Rechercher').waitFor();
  expect(await button(page, 'Importer').count()).toBe(0);
  await button(page, 'Emplacements').click();
  await inspect(page, 'files-places');
  await link(page.getByRole('dialog'), 'Disque de l’ordinateur').click();
  await heading(page, 'Disque de l’ordinateur');
  await page.goto(at('/tmp'));
  await link(page, 'brouillon.txt').press('Delete');
  await button(page, 'Supprimer définitivement').click();
  await stored('/tmp').not.toContain('/tmp/brouillon.txt');
  await page.goto(at('shared/Other'));
  await page.getByText('Ce n’est pas ici').waitFor();
});

test("a project's page keeps to the project's files", async () => {
  const project = 'projects/ann/kitchen-remodel';
  await ann.put(`${project}/Quotes/tiles.txt`, '12');
  await ann.sh(`ln -s /root ${project}/Quotes/out`);
  const page = await open(ann, `/${project}?path=/etc`);
  await link(page, 'Quotes').click();
  await names(page).toEqual(['out', 'tiles.txt']);
  expect(new URL(page.url()).pathname).toBe(`/${project}`);
  expect(await page.getByRole('navigation', { name: 'Path' }).getByRole('link').allTextContents()).toEqual([
    'Kitchen Remodel',
  ]);
  await inspect(page, 'files-project');
  await link(page, 'out').click();
  await page.getByText('This link leads out of the folder').waitFor();
});

test('a folder of 50,000 files is drawn a screen at a time, and sent again only when it changes', async () => {
  await ann.sh('mkdir big; cd big; seq -f photo-%g.jpg 50000 | xargs touch');
  const page = await open(ann, at('big'));
  await page.getByText('50,000 items').waitFor();
  await link(page, 'photo-1.jpg').press('End');
  await expect.poll(() => page.locator(':focus').textContent(), { timeout: 60_000 }).toBe('photo-50000.jpg');
  expect(await rows(page).count()).toBeLessThan(50);
  const again = await (await page.waitForResponse(/path=big&known=.*only_folders=false/)).json();
  expect(again).toMatchObject({ type: 'directory' });
  expect(again).not.toHaveProperty('content');
  await ann.sh('touch big/photo-50001.jpg');
  await link(page, 'photo-50001.jpg').waitFor({ state: 'attached' });
});

test("the routes obey the tools' rules", async () => {
  await ann.put('ruled/.env', 'x');
  await ann.put('ruled/a.env', 'x');
  await ann.put('asked/a', 'x');
  const rules = [
    { effect: 'deny', path: '**/.env' },
    { effect: 'deny', tool: ['move_file', 'delete_file'] },
    { effect: 'ask', path: 'asked' },
  ];
  await berth.admin.groups.set('ruled', { rules, profile: 'sealed' } as never);
  await berth.admin.users.update('ann', { group: 'ruled' });
  const { files } = ann.client;
  expect((await files.list({ path: 'ruled' })).content.entries).toMatchObject([
    { name: 'a.env', size: 1, writable: true },
  ]);
  expect((await files.find({ path: 'ruled', name: 'ÉNV', hidden: true })).entries).toEqual([
    { path: 'ruled/a.env', type: 'file' },
  ]);
  expect((await files.list({ path: '/etc' })).writable).toBe(false);
  expect((await files.list({ path: '/tmp' })).writable).toBe(true);
  await expect(files.move('ruled/a.env', 'ruled/b')).rejects.toMatchObject({ code: 'forbidden' });
  await expect(files.delete('ruled/a.env')).rejects.toMatchObject({ code: 'forbidden' });
  await expect(files.list({ path: 'asked' })).rejects.toMatchObject({ code: 'approval_required' });
});
