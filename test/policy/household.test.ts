import { beforeAll, expect, test } from 'vitest';
import { Browser, PASSWORD } from '../support/browser.ts';
import { sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth();
let mum: Browser;
let kim: Browser;

async function join(link, username) {
  const browser = new Browser(berth);
  const token = new URL(link).hash.slice(1);
  expect(await browser.status('POST', '/v1/invites/accept', { token, username, password: PASSWORD })).toBe(
    201,
  );
  return browser;
}

async function eventsOf(browser, start) {
  const { entries } = (await browser.send('GET', `/v1/audit?event=${start}`)).body;
  return entries.map(({ event, actor, subject }) => `${event.replace('security.', '')} ${actor} ${subject}`);
}

beforeAll(async () => {
  mum = await join(/http\S+\/setup#\w+/.exec(berth.output)?.[0], 'mum');
  kim = await join((await mum.send('POST', '/v1/invites', { group: 'restricted' })).body.link, 'kim');
});

test('a child removes what is shared only once an admin has approved', async () => {
  await kim.send('POST', '/v1/projects', { name: 'Den' });
  await kim.send('PUT', '/v1/projects/kim/den/members/mum', { access: 'read' });
  const skill = { path: 'projects/kim/den/.agents/skills/a/SKILL.md', content: 'a' };
  expect((await kim.send('POST', '/v1/tools/write_file', skill)).body.error.code).toBe('approval_required');

  await kim.send('POST', '/v1/files/folder', { path: 'projects/kim/den/maps' });
  const move = async (from, to) =>
    (await kim.send('POST', '/v1/tools/move_file', { from, to })).body.error?.code;
  expect(await move('projects/kim/den/maps', 'maps')).toBe('approval_required');
  expect(await move('projects/kim/den/maps', 'projects/kim/den/plans')).toBeUndefined();

  const { error } = (await kim.send('DELETE', '/v1/projects/kim/den')).body;
  const approval = `/v1${new URL(error.details.link).pathname}`;
  expect((await kim.send('POST', approval, { decision: 'approve' })).body.error.message).toContain(
    'an admin',
  );
  expect((await mum.send('POST', approval, { decision: 'approve' })).body).toMatchObject({
    targets: ['projects/kim/den'],
    surface: 'web',
  });
  expect(await kim.status('DELETE', '/v1/projects/kim/den')).toBe(200);

  expect(await eventsOf(kim, 'approval_refused')).toEqual(['approval_refused kim kim']);
  expect(await eventsOf(kim, 'project')).toEqual([
    'project_deleted kim null',
    'project_access_changed kim mum',
  ]);
});

test('a member reads who gave them a folder, and who took it away', async () => {
  await mum.send('POST', '/v1/folders', { name: 'Photos' });
  await mum.send('PUT', '/v1/folders/Photos/members/everyone', { access: 'read' });
  await mum.send('DELETE', '/v1/folders/Photos/members/kim');
  await mum.send('DELETE', '/v1/folders/Photos');
  const seen = ['folder_access_changed mum kim', 'folder_access_changed mum everyone'];
  expect(await eventsOf(kim, 'folder')).toEqual(seen);
  expect(await eventsOf(mum, 'folder')).toEqual(['folder_deleted mum null', ...seen]);
});

test('a child who is added on the command line is confined from the start', async () => {
  await berth.cli(['user', 'add', 'sam', '--group', 'restricted']);
  expect((await berth.cli(['user', 'list'])).stdout).toMatch(/sam +operator +restricted/);
});
