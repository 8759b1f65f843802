import { beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { NEVER, sharedModel, Talk } from '../chat/support.ts';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { act, addPerson, button, field, inspect, link, PHONE, sharedChromium } from './support.ts';

const berth = sharedBerth();
const model = sharedModel(berth);
const open = sharedChromium(berth);
let ann: Member;
beforeAll(async () => {
  ann = await addPerson(berth, 'ann');
});

const run = (command: string) => ['execute_cmd', { command }];
const say = async (page, text: string) => {
  await field(page, 'Message').fill(text);
  await field(page, 'Message').press('Enter');
};

test('a turn shows live output, a diff, an approval and a file, and survives a reload', async () => {
  await ann.put('list.md', '# Shopping\n\n- milk\n- eggs\n');
  model.script(
    {
      reasoning: 'I should look first.',
      text: 'I will **check** the list.',
      calls: [run('echo counting; until [ -e go ]; do sleep .05; done')],
    },
    {
      calls: [
        ['edit_file', { path: 'list.md', old: 'milk', new: 'oat milk' }],
        ['read_file', { path: 'absent' }],
      ],
    },
    { calls: [['write_file', { path: 'shared-memory/shop.md', content: 'We buy oat milk.\u202e' }]] },
    { calls: [['present_file', { path: 'list.md' }]] },
    {
      text: 'It is in `~/list.md`.\n\n| Item | Count |\n| - | -: |\n| eggs | 6 |\n\n```sh\ncat list.md\n```',
    },
  );
  const page = await open(ann, '/');
  await page.getByText('Hello, ann').waitFor();
  await inspect(page, 'chat-new');
  await say(page, 'Switch the list to oat milk');
  await page.locator('strong', { hasText: 'check' }).waitFor();
  await page.reload();
  await page.locator('pre', { hasText: /^counting\s*$/ }).waitFor();
  await ann.put('go', '');

  await page.locator('[data-sign="+"]', { hasText: 'oat milk' }).waitFor();
  await button(page, /^Failed: +Read absent/).waitFor();
  await page.locator('mark', { hasText: 'U+202E' }).waitFor();
  await link(page, /^Approvals ?1$/).waitFor();
  await inspect(page, 'chat-approval');
  await button(page, 'Approve once').click();
  await page.getByRole('cell', { name: 'eggs' }).waitFor();
  expect(await ann.get('shared-memory/shop.md')).toContain('oat milk');
  await page.getByRole('heading', { name: 'A scripted title' }).waitFor();
  await inspect(page, 'chat');

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    link(page, 'Download list.md').click(),
  ]);
  expect(download.suggestedFilename()).toBe('list.md');
  await link(page, '~/list.md').click();
  expect(new URL(page.url()).searchParams.get('path')).toBe('~/list.md');
});

test("a model's words stay text, and load nothing from elsewhere", async () => {
  const talk = await Talk.begin(ann.client, { title: '<img src=x>' });
  const text = [
    '<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> &copy;',
    '![far](https://example.invalid/a.png) ![near](//example.invalid/b.png)',
    '![secret](.ssh/id_ed25519) ![gone](gone.png)',
    '[script](javascript:window.ran=1) [data](data:text/html,x) [route](/v1/me)',
  ].join('\n\n');
  const long = `# Unformatted\n\n${'word '.repeat(LIMITS.viewedMarkdownCharacters / 5)}`;
  model.script({ text }, { text: `${'>'.repeat(10_000)} deep` }, { text: long });
  await talk.say('<b>bold?</b>');
  await talk.say('Deeper');
  await talk.say('Longer');
  const page = await open(ann, `/chat/${talk.id}`);
  const log = page.getByRole('log');
  await link(log, 'gone').waitFor();
  await log.locator('pre', { hasText: '> deep' }).waitFor();
  await log.locator('pre', { hasText: '# Unformatted' }).waitFor();
  expect(await log.innerText()).toMatch(/<b>bold\?<\/b>[\s\S]*<script>window.ran = 1<\/script>/);
  expect(await log.locator('img, script, b').count()).toBe(0);
  expect(
    await log.getByRole('link').evaluateAll((all) => all.map((each) => each.getAttribute('href'))),
  ).toEqual([
    'https://example.invalid/a.png',
    '/files?path=%7E%2F.ssh%2Fid_ed25519',
    '/files?path=%7E%2Fgone.png',
    '/files?path=%2Fv1%2Fme',
  ]);
});

test('files come by drop and by paste, a slash completes a skill, and Stop stops', async () => {
  model.script({ text: 'Reading', after: NEVER });
  const page = await open(ann, '/chat');
  const box = field(page, 'Message');
  for (const how of ['drop', 'paste']) {
    await box.evaluate((element, how) => {
      const data = new DataTransfer();
      data.items.add(new File([how], `by ${how}.txt`));
      const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      element.dispatchEvent(how === 'drop' ? new DragEvent(how, options) : new ClipboardEvent(how, options));
    }, how);
    await button(page, `Remove by ${how}.txt`).waitFor();
  }
  await box.fill('/x');
  await page.getByRole('option', { name: /^\/xlsx/, selected: true }).waitFor();
  await inspect(page, 'chat-skills');
  await box.press('Enter');
  await box.pressSequentially('sum them');
  await button(page, 'Send').click();

  await page.getByText('Reading', { exact: true }).waitFor();
  expect(model.requests[0].messages[1].text).toMatch(
    /xlsx[\s\S]*sum them[\s\S]*by-drop-\w{8}\.txt[\s\S]*by-paste-/,
  );
  await button(page, 'Stop').click();
  await page.getByText('Stopped.').waitFor();
  expect(await box.inputValue()).toBe('');
});

test('on a phone and in Italian: the list, a failure, going on, and a message from another device', async () => {
  const talk = await Talk.begin(ann.client, { title: 'Vacanze' });
  model.script({ status: 401 }, { text: 'Eccomi.' }, { text: 'Dal portatile.' });
  await talk.say('Ciao');
  const page = await open(ann, '/chat', { viewport: PHONE, hasTouch: true, isMobile: true, locale: 'it-IT' });
  await button(page, 'Conversazioni').click();
  await link(page.getByRole('dialog'), /^Vacanze/).click();
  await page.getByText('Il modello non ha risposto').waitFor();
  await inspect(page, 'chat-failed-it');
  await button(page, 'Continua').click();
  await page.getByText('Eccomi.').waitFor();
  await talk.say('Altrove');
  await page.getByText('Dal portatile.').waitFor();
});

test('a conversation is renamed and deleted, and its earlier messages load', async () => {
  const talk = await Talk.begin(ann.client, { title: 'Old name' });
  model.script({ text: 'The first reply' });
  await talk.say('One');
  for (let count = 0; count < 100; count++) await talk.send('/reset');
  const page = await open(ann, `/chat/${talk.id}`);
  await button(page, 'Show earlier messages').click();
  await page.getByText('The first reply').waitFor();

  await act(page, 'Old name', 'Rename');
  await field(page, 'Title').fill('New name');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.locator(':focus').getAttribute('aria-label')).toBe('Actions for New name');
  await act(page, 'New name', 'Delete');
  await inspect(page, 'confirm');
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('Hello, ann').waitFor();
  await expect(talk.messages()).rejects.toMatchObject({ code: 'not_found' });
});

test('the inbox shows what waits, a double click decides only one, and a denial reaches the model', async () => {
  const write = (name: string) => ({
    calls: [['write_file', { path: `shared-memory/${name}.md`, content: 'Two\nlines' }]],
  });
  model.script(write('yes'), write('no'), { text: 'Done.' }, { text: 'I see.' });
  const talks = [await Talk.begin(ann.client), await Talk.begin(ann.client)];
  for (const talk of talks) {
    await talk.send('Remember');
    await talk.until('approval');
  }
  const page = await open(ann, '/approvals');
  await button(page, 'Deny').nth(1).waitFor();
  await inspect(page, 'approvals');
  // The second click, just as the next request takes the place of the first.
  await page.evaluate(() => {
    const watching = new MutationObserver(() => {
      const [next, ...others] = document.querySelectorAll('[data-pending="true"]');
      if (others.length > 0) return;
      watching.disconnect();
      next.querySelector('button').click();
    });
    watching.observe(document.body, { childList: true, subtree: true });
  });
  await button(page, 'Approve once').first().click();
  await talks[0].until('done');
  await button(page, 'Deny').nth(1).waitFor({ state: 'detached' });
  await button(page, 'Deny').click();
  await page.getByText('Nothing is waiting').waitFor();
  await inspect(page, 'approvals-empty');
  await talks[1].until('done');
  expect(model.requests[3].messages.at(-1).text).toContain('refused');
});
