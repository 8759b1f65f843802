import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import iconv from 'iconv-lite';
import type { Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { fileLink } from '../../src/web/files/links.ts';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { docx, pdf, wav } from './samples.ts';
import { addPerson, button, inspect, link, sharedChromium } from './support.ts';

const berth = sharedBerth();
const open = sharedChromium(berth);
let ann: Member;
beforeAll(async () => {
  ann = await addPerson(berth, 'ann');
});

const PNG = readFileSync('src/web/public/assets/icon-512.png');
const editor = (page: Page) => page.locator('.cm-content');
const shows = (page: Page, text: string) => editor(page).getByText(text).waitFor();
const saved = (page: Page) => page.getByRole('status').getByText('Saved', { exact: true }).waitFor();
const bytesOf = async (path: string) =>
  Buffer.from(await (await ann.client.files.download(path)).arrayBuffer());

/** Without loading the app again. */
async function show(page: Page, path: string, content?: RequestInit['body']): Promise<void> {
  if (content !== undefined) await ann.put(path, content);
  await page.evaluate((address) => history.pushState(null, '', address), fileLink(path));
}

async function append(page: Page, text: string): Promise<void> {
  await editor(page).press('Control+End');
  await page.keyboard.insertText(text);
  await page.getByText('Not saved').waitFor();
}

test('each kind of file has its preview', async () => {
  await ann.put('trip/logo.png', PNG);
  await ann.put(
    'trip/plan.md',
    '---\ntitle: Trip\n---\n# Lisbon\n\n- Book the **train**\n\n![Logo](logo.png)\n',
  );
  const page = await open(ann, fileLink('trip/plan.md'));
  await page.getByRole('heading', { name: 'Lisbon' }).waitFor();
  const widthOf = (name: string) =>
    page.getByRole('img', { name, exact: true }).evaluate((img) => img.naturalWidth);
  await expect.poll(() => widthOf('Logo')).toBe(512);
  await inspect(page, 'viewer-markdown');

  await show(page, 'trip/logo.png');
  await expect.poll(() => widthOf('logo.png')).toBe(512);
  await inspect(page, 'viewer-image');
  await ann.put('trip/logo.png', readFileSync('src/web/public/assets/icon-192.png'));
  await expect.poll(() => widthOf('logo.png')).toBe(192);

  await show(page, 'quiet.wav', wav());
  await expect.poll(() => page.locator('audio').evaluate((audio) => audio.duration)).toBe(1);
  await show(page, 'broken.mp4', 'not a film');
  await page.getByText('could not be shown here').waitFor();
  await show(page, 'unknown.dat', Buffer.alloc(100, 1));
  await page.getByText('This kind of file cannot be shown here').waitFor();
  await inspect(page, 'viewer-none');

  const rows = Array.from({ length: 300 }, (_, at) => `Item ${at};${at},50;\r\n`).join('');
  await show(
    page,
    'costs.csv',
    iconv.encode(`Città;Price €;Note\r\nTea;1,20;"a;b\r\n<i>c"\r\n${rows}`, 'win1252'),
  );
  await page.getByRole('columnheader', { name: 'Price €' }).waitFor();
  expect(await page.getByRole('row').nth(1).getByRole('cell').allTextContents()).toEqual([
    'Tea',
    '1,20',
    'a;b\n<i>c',
  ]);
  await inspect(page, 'viewer-table');
  await button(page, 'Next rows').click();
  await page.getByRole('cell', { name: 'Item 299' }).waitFor();

  await show(page, 'letter.docx', await docx('Dear landlord'));
  await button(page, 'Show the text').click();
  await page.getByText('Dear landlord').waitFor();

  await show(page, 'long.log', 'a line of a log\n'.repeat(LIMITS.viewedTextBytes / 8));
  await page.getByText('only its start is shown').waitFor();
  expect(await editor(page).getAttribute('contenteditable')).toBe('false');
  expect(await button(page, 'Save').count()).toBe(0);
});

test("a PDF's pages are drawn as they come into view", async () => {
  await ann.put('lease.pdf', pdf(30));
  const page = await open(ann, fileLink('lease.pdf'));
  await page.getByText('Lease, sheet 1.').waitFor();
  const sheet = (number: number) => page.getByRole('figure', { name: `Page ${number}`, exact: true });
  const corner = (canvas) => [...canvas.getContext('2d').getImageData(5, 5, 1, 1).data];
  await expect.poll(() => sheet(1).locator('canvas').evaluate(corner)).toEqual([128, 128, 128, 255]);
  expect(await sheet(30).locator('canvas').count()).toBe(0);
  await inspect(page, 'viewer-pdf');
  await sheet(30).scrollIntoViewIfNeeded();
  await page.getByText('Lease, sheet 30.').waitFor();
  await sheet(1).locator('canvas').waitFor({ state: 'detached' });
  await show(page, 'torn.pdf', '%PDF-1.4 and no more');
  await page.getByText('could not be shown here').waitFor();
});

test('HTML and SVG are shown, and can neither call the API nor reach another host', async () => {
  let connections = 0;
  const other = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(other, 'listening');
  onTestFinished(() => void other.close());
  const away = `http://127.0.0.1:${(other.address() as AddressInfo).port}/`;
  const script = `<script>fetch('/v1/me'); document.documentElement.id = 'ran'; location = '${away}'</script>`;
  await ann.put(
    'report.html',
    `<h1 style="color: rgb(0, 0, 200)">Città</h1><img alt="Inline" width="80" src="data:image/png;base64,${PNG.toString('base64')}">
    ${script}<meta http-equiv="refresh" content="0;url=${away}"><link rel="preconnect" HREF = "${away}">
    <style>@import "${away}"; p { background: url(${away}) }</style><img src="${away}"><img src="/v1/me">
    <iframe src="${away}"></iframe><iframe srcdoc="&lt;link rel=preconnect &#104;ref=${away}>"></iframe>
    <p><a href="${away}">Plain link</a></p><form action="${away}"><button>Send</button></form>
    <object data="${away}"></object><embed src="${away}"><a href="#top" ping="${away}">Ping</a>
    <svg height="30"><a><set attributeName="&#104;ref" to="${away}"/><text y="20">Animated</text></a></svg>`,
  );
  // In a second tab, since the first one fails the test when a policy has to step in.
  const page = await (await open(ann, '/healthz')).context().newPage();
  await page.goto(fileLink('report.html'));
  const frame = page.frameLocator('iframe');
  expect(await frame.getByText('Città').evaluate((title) => getComputedStyle(title).color)).toBe(
    'rgb(0, 0, 200)',
  );
  await expect.poll(() => frame.getByAltText('Inline').evaluate((img) => img.naturalWidth)).toBe(512);
  expect(await frame.locator('html').evaluate((html) => [html.id, origin])).toEqual(['', 'null']);
  expect(await frame.locator('img[src="/v1/me"]').evaluate((img) => img.naturalWidth)).toBe(0);
  await inspect(page, 'viewer-html');
  for (const text of ['Plain link', 'Send', 'Ping', 'Animated']) await frame.getByText(text).click();

  const shapes = `<circle cx="60" cy="60" r="50"/><image href="${away}" width="9" height="9"/>`;
  await show(
    page,
    'logo.svg',
    `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="120">${shapes}${script}</svg>`,
  );
  const picture = page.frameLocator('iframe[title="logo.svg"]').locator('img');
  await expect.poll(() => picture.evaluate((img) => img.naturalWidth)).toBe(120);
  await page.goto('/v1/files/frame?path=report.html');
  expect(await page.evaluate(() => [document.documentElement.id, origin])).toEqual(['', 'null']);
  expect(connections).toBe(0);

  // Were a frame to navigate itself all the same, it would reach Berth with no sign-in, and no other page.
  await page.goto(fileLink('report.html'));
  const navigate = (to: string) =>
    frame
      .getByText('Plain link')
      .evaluate((anchor, address) => anchor.setAttribute('href', address), to)
      .then(() => frame.getByText('Plain link').click());
  const [reply] = await Promise.all([
    page.waitForResponse((each) => each.request().isNavigationRequest() && each.url().endsWith('/v1/me')),
    navigate('/v1/me'),
  ]);
  expect(reply.status()).toBe(401);
  await page.reload();
  await Promise.all([
    page.waitForEvent('console', (message) => /frame-src 'self'/.test(message.text())),
    navigate(away),
  ]);
  await ann.put('plain.txt', '<b>text');
  await expect(ann.client.files.frame('plain.txt')).rejects.toMatchObject({ code: 'invalid_input' });
});

test('a large page is shown, and one with too many links is refused in words', async () => {
  await ann.put('long.html', `<!--${'href= '.repeat(LIMITS.framedLinks)}--><h1>The end</h1>`);
  const page = await open(ann, fileLink('long.html'));
  await page.frameLocator('iframe').getByText('The end').waitFor();

  await show(page, 'links.html', 'href='.repeat(LIMITS.framedLinks + 1));
  await page.getByText(`The file has over ${LIMITS.framedLinks} links. Download it.`).waitFor();
  expect(await page.locator('iframe').count()).toBe(0);
  await inspect(page, 'viewer-html-refused');
});

test('the editor keeps the encoding, the line endings and unsaved text', async () => {
  const utf16 = (text: string) => iconv.encode(text, 'utf-16le', { addBOM: true });
  await ann.put('mixed.py', utf16('# Città\r\nimport os\nprint("hi", 1)\r\n'));
  const page = await open(ann, fileLink('mixed.py'));
  await append(page, 'x = 2\n');
  await page.keyboard.press('Tab');
  expect(await editor(page).evaluate((content) => content === document.activeElement)).toBe(false);
  await link(page, 'Approvals').click();
  await page.goto(fileLink('~/mixed.py'));
  await shows(page, 'x = 2');
  await inspect(page, 'viewer-editor');
  await page.keyboard.press('Control+s');
  await saved(page);
  expect(await bytesOf('mixed.py')).toEqual(utf16('# Città\r\nimport os\nprint("hi", 1)\r\nx = 2\r\n'));

  await show(page, 'old.txt', iconv.encode('5 €', 'win1252'));
  await shows(page, '5 €');
  await append(page, 'é');
  await button(page, 'Save').click();
  await saved(page);
  expect(await bytesOf('old.txt')).toEqual(iconv.encode('5 €é', 'win1252'));
  await append(page, 'ł');
  await button(page, 'Save').click();
  await button(page, 'Save as UTF-8').click();
  await saved(page);
  expect(await ann.get('old.txt')).toBe('5 €éł');
});

test('signing out asks about unsaved text, and leaves none in the browser', async () => {
  await ann.put('diary.txt', 'Monday\n');
  const page = await open(ann, fileLink('diary.txt'));
  await append(page, 'Private\n');
  await link(page, 'Settings').click();
  await link(page, 'Devices').click();
  await button(page.getByRole('main'), 'Sign out').click();
  await page.getByRole('dialog').getByText('diary.txt').waitFor();
  await button(page, 'Discard them and sign out').click();
  await button(page, 'Sign in').waitFor();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('Private');
});

test('the editor follows an outside change, and never overwrites one unasked', async () => {
  await ann.put('todo.txt', 'milk\n');
  const page = await open(ann, fileLink('todo.txt'));
  await shows(page, 'milk');
  await ann.put('todo.txt', 'milk\neggs\n');
  await shows(page, 'eggs');

  await append(page, 'tea\n');
  // It changes after the click, so only If-Match can notice.
  await page.route('**/v1/files/content?*', async (route) => {
    if (route.request().method() === 'PUT') await ann.put('todo.txt', 'milk\neggs\njam\n');
    await route.fallback();
  });
  await button(page, 'Save').click();
  await button(page, 'Compare').waitFor();
  await page.unrouteAll({ behavior: 'wait' });
  expect(await ann.get('todo.txt')).toBe('milk\neggs\njam\n');
  await inspect(page, 'viewer-conflict');
  await button(page, 'Compare').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('-jam').waitFor();
  await inspect(page, 'viewer-compare');
  await button(dialog, 'Keep mine').click();
  await saved(page);
  expect(await ann.get('todo.txt')).toBe('milk\neggs\ntea\n');

  await append(page, 'rice\n');
  await ann.put('todo.txt', 'bread\n');
  await button(page, 'Take theirs').click();
  // A notice stays for as long as it is pointed at.
  await button(page, 'Undo').hover();
  await shows(page, 'bread');
  await button(page, 'Undo').click();
  await shows(page, 'rice');
  await button(page, 'Keep mine').waitFor();
});

test('a note is edited, and its history shows and undoes changes', async () => {
  const note = 'user-memory/home.md';
  for (let day = 1; day <= 25; day++) await ann.put(note, `Bins go out on day ${day}\n`);
  const page = await open(ann, fileLink(note));
  await button(page, 'Edit').click();
  await append(page, 'The key is with Bob\n');
  await button(page, 'Save').click();
  await saved(page);

  await button(page, 'History').click();
  const rows = page.getByRole('listitem').filter({ hasText: 'ann · ' });
  await button(rows.first(), 'See the change').click();
  await page.getByText('+The key is with Bob').waitFor();
  await button(page.getByRole('dialog', { name: 'Edited home.md' }), 'Close').click();
  await button(rows.first(), 'Undo').click();
  await rows.nth(1).getByText('Undone').waitFor();
  expect(await ann.get(note)).toBe('Bins go out on day 25\n');
  await inspect(page, 'viewer-history');

  await button(page, 'Show more').click();
  await rows.getByText('Created home.md').waitFor();
  await button(rows.nth(25), 'Undo').click();
  await button(page, 'Go back anyway').click();
  await expect.poll(() => ann.get(note)).toBe('Bins go out on day 1\n');
});
