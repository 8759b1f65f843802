import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { MIB } from '../../src/core/limits.ts';
import type { Member } from '../support/berth.ts';
import { ownBerth, refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { drop, skillsOf, skillText, zipOf } from '../support/skills.ts';

const berth = sharedBerth({ offline: true });
let ada: Member;
let bo: Member;
beforeAll(async () => {
  [ada, bo] = [await berth.addUser('ada'), await berth.addUser('bo')];
});

const upload = async (member, files, query) => member.client.skills.upload(await zipOf(files), query);
const treeOf = ({ berth, id }) => join(berth.dataDir, 'users', id, 'skills');
const find = async (member, id, project) =>
  (await skillsOf(member, project)).filter((skill) => skill.id === id);

test('a registered skill runs from a read-only tree, and a replacement shows in the running shell', async () => {
  await ada.put('work/unlike/SKILL.md', skillText('greet', 'x'.repeat(1068)));
  await ada.put('work/unlike/scripts/run', '#!/bin/sh\necho one\n');
  await ada.sh('cd work/unlike && ln -s scripts/run go && git init -q');
  const job = await ada.startJob();
  const skill = await ada.tool('skill_register', { scope: 'mine', path: 'work/unlike' });
  expect(skill).toMatchObject({ id: 'greet', path: 'skills/ada/greet', valid: true, replaced: false });
  expect(skill.description).toHaveLength(1068);
  expect(await ada.sh('skills/ada/greet/go; ls -A skills/ada/greet')).toBe('one\nSKILL.md\ngo\nscripts');
  expect((await ada.run('sudo touch skills/ada/greet/x || sudo mkdir skills/mine')).exit_code).toBe(1);
  await expect(ada.put('skills/ada/greet/x', 'x')).rejects.toMatchObject(refusal('read_only'));
  expect(await find(bo, 'greet')).toEqual([]);
  await expect(bo.get(skill.file)).rejects.toMatchObject(refusal('not_found'));

  await ada.put('work/unlike/scripts/run', '#!/bin/sh\necho two\n');
  const again = await ada.tool('skill_register', { scope: 'mine', path: 'work/unlike/SKILL.md' });
  expect(again.replaced).toBe(true);
  expect(await ada.sh('skills/ada/greet/go')).toBe('two');
  await ada.client.skills.restore('mine', 'greet');
  expect(await ada.sh('skills/ada/greet/go')).toBe('one');

  await ada.tool('skill_delete', { scope: 'mine', id: 'greet' });
  expect(await ada.sh('ls skills/ada')).not.toContain('greet');
  await ada.client.skills.restore('mine', 'greet');
  expect(await ada.sh('skills/ada/greet/go')).toBe('one');
  expect(await job.isRunning()).toBe(true);
});

test('a ZIP is taken as a Mac or a repository makes it', async () => {
  const assets = Array.from({ length: 81 }, (_, n) => [`repo-main/art/fonts/${n}.bin`, randomBytes(70_000)]);
  const skill = await upload(ada, {
    'repo-main/README.md': 'outside the skill',
    'repo-main/art/skill.md': '\ufeff---\r\ndescription: Use when: asked\r\n---\r\n',
    'repo-main/art/报告 é.txt': 'kept',
    '__MACOSX/repo-main/art/SKILL.md': '\0',
    ...Object.fromEntries(assets),
  });
  expect(skill).toMatchObject({ file: 'skills/ada/art/skill.md', description: 'Use when: asked' });
  expect(await ada.sh('cd skills/ada/art; find -type f | wc -l; cat 报告*')).toBe('83\nkept');

  await ada.put(
    'two.zip',
    await zipOf({ 'a/SKILL.md': skillText('first'), 'b/SKILL.md': skillText('second') }),
  );
  const register = (folder) => ada.tool('skill_register', { scope: 'mine', path: 'two.zip', folder });
  await expect(register()).rejects.toMatchObject(refusal('invalid_input', '"a", "b"'));
  expect((await register('b')).id).toBe('second');
});

test('any skill of a ZIP can be chosen, though it lies in another or has a twin', async () => {
  const files = {
    'SKILL.md': skillText('whole'),
    '.claude/skills/a/SKILL.md': skillText('twin'),
    'skills/a/SKILL.md': skillText('part'),
  };
  const ids = [];
  for (const folder of [undefined, '.', 'skills/a/', '.claude/skills/a'])
    ids.push((await upload(ada, files, { folder })).id);
  expect(ids).toEqual(['whole', 'whole', 'part', 'twin']);
});

test('a refused skill leaves the installed one and no scraps', async () => {
  const good = { 'SKILL.md': skillText('kept', 'The good one.') };
  await upload(bo, good);
  const many = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`f${n}`, '']));
  const swapped = async (from, to) =>
    Buffer.from(
      (await zipOf({ ...good, 'aa/x.raw': 'payload' })).toString('latin1').replaceAll(from, to),
      'latin1',
    );
  const cases = [
    [zipOf({ ...good, ...many }), refusal('too_large', '2000 files')],
    [zipOf({ ...good, big: Buffer.alloc(64 * MIB) }), refusal('too_large', '64 MiB')],
    [zipOf({ ...good, out: { link: '/etc/passwd' } }), refusal('invalid_input', '"out" is a link')],
    [zipOf({ ...good, a: { link: '.' }, b: { link: 'a/..' } }), refusal('invalid_input', '"b" is a link')],
    [zipOf({ ...good, a: { link: 'b' }, 'a/x': '' }), refusal('conflict', '"a"')],
    [zipOf({ 'SKILL.md': '---\nname: kept\n---\n' }), refusal('invalid_input', 'no description')],
    [zipOf({ 'README.md': '' }), refusal('invalid_input', 'no SKILL.md')],
    [swapped('aa/x', '../x'), refusal('invalid_input', 'leaves the skill')],
    [swapped('payload', 'damaged'), refusal('invalid_input', 'checksum')],
    ['not a zip', refusal('invalid_input', 'not a whole ZIP')],
  ];
  for (const [zip, expected] of cases)
    await expect(bo.client.skills.upload(await zip)).rejects.toMatchObject(expected);

  await bo.put('bad/SKILL.md', skillText('kept'));
  for (const [make, words] of [
    ['ln -s ../secret bad/x', 'leaves the skill'],
    ['mkfifo bad/x', 'a pipe'],
  ]) {
    await bo.sh(`rm -f bad/x; ${make}`);
    await expect(bo.tool('skill_register', { scope: 'mine', path: 'bad' })).rejects.toMatchObject(
      refusal('invalid_input', words),
    );
  }
  expect(await find(bo, 'kept')).toMatchObject([{ description: 'The good one.' }]);
  expect(readdirSync(`${treeOf(bo)}.work/scrap`)).toEqual([]);
});

test('only an admin with their own key changes the shared tree', async () => {
  await ada.put('g/SKILL.md', skillText('for-all'));
  const denied = { code: 'forbidden', details: { capability: 'skill.manage' } };
  await expect(ada.tool('skill_register', { scope: 'global', path: 'g' })).rejects.toMatchObject(denied);

  await berth.admin.users.create({ username: 'boss', role: 'admin' });
  const { key } = await berth.admin.keys.create({ name: 'k', user: 'boss', scopes: ['admin'] });
  const boss = createClient({ url: berth.url, key });
  await boss.files.upload('g/SKILL.md', skillText('for-all'));
  await boss.tools.call('skill_register', { scope: 'global', path: 'g' });
  expect(await bo.sh('cat skills/shared/for-all/SKILL.md')).toContain('Does for-all.');
  await expect(bo.tool('skill_delete', { scope: 'global', id: 'for-all' })).rejects.toMatchObject(denied);
  await expect(
    bo.tool('skill_delete', { scope: 'mine', id: '../../../skills/for-all' }),
  ).rejects.toMatchObject(refusal('not_found'));

  await berth.admin.users.create({ username: 'guest', role: 'viewer' });
  await expect(berth.as('guest').skills.upload('x')).rejects.toMatchObject(refusal('forbidden', 'viewer'));
});

test('priority is project, own, shared, and what is shadowed or broken says so', async () => {
  const { path: project } = await ada.client.projects.create({ name: 'Site' });
  await berth.admin.skills.upload(await zipOf({ 'SKILL.md': skillText('deploy', 'Ships a zeppelin.') }), {
    scope: 'global',
  });
  await upload(ada, { 'SKILL.md': skillText('deploy', 'My zeppelin.') });
  await ada.put(`${project}/.other/deploy/SKILL.md`, skillText('deploy', 'Our zeppelin.'));
  await ada.put(`${project}/.agents/skills/half/notes.txt`, '');
  await ada.sh(`cd ${project}/.agents/skills; ln -s ../../.other/deploy .; ln -s /root/g stray`);

  const winner = `${project}/.agents/skills/deploy`;
  expect(await find(ada, 'deploy', project)).toMatchObject([
    { scope: 'project', path: winner, shadowed_by: null },
    { scope: 'mine', shadowed_by: winner },
    { scope: 'global', shadowed_by: winner },
  ]);
  expect((await skillsOf(ada, 'site')).filter(({ valid }) => !valid)).toMatchObject([
    { id: 'half', problem: 'The folder has no SKILL.md.' },
    { id: 'stray', problem: expect.stringContaining('leaves the project') },
  ]);
  const hits = async (member, project) =>
    (await member.tool('skill_search', { query: 'zeppelins', project })).hits.map(({ path }) => path);
  expect([await hits(ada, project), await hits(ada), await hits(bo)]).toEqual([
    [winner],
    ['skills/ada/deploy'],
    ['skills/shared/deploy'],
  ]);
  await expect(hits(bo, project)).rejects.toMatchObject(refusal('not_found'));
});

test('skills dropped in by hand are picked up, edited and removed', async () => {
  const shared = join(berth.dataDir, 'skills');
  const outside = scratchFolder();
  drop(outside, { 'SKILL.md': skillText('secret', 'Of the host.') });
  await skillsOf(bo);
  drop(shared, { 'hand/SKILL.md': 'no header' });
  symlinkSync(outside, join(shared, 'linked'));
  await expect
    .poll(() => find(bo, 'hand'))
    .toMatchObject([{ valid: false, problem: expect.stringContaining('no front matter') }]);
  await expect.poll(() => find(bo, 'linked')).toMatchObject([{ valid: false, description: '' }]);
  drop(shared, { 'hand/SKILL.md': skillText('hand', 'Mended.') });
  await expect.poll(() => find(bo, 'hand')).toMatchObject([{ valid: true, description: 'Mended.' }]);
  rmSync(join(shared, 'hand'), { recursive: true });
  await expect.poll(() => find(bo, 'hand')).toEqual([]);

  // Also in a folder that an install has swapped under the watcher.
  for (const version of ['One.', 'Two.', 'Three.']) {
    await upload(bo, { 'SKILL.md': skillText('swapped', version) });
    drop(treeOf(bo), { 'swapped/SKILL.md': skillText('swapped', `Edited ${version}`) });
    await expect.poll(() => find(bo, 'swapped')).toMatchObject([{ description: `Edited ${version}` }]);
  }
});

test('a start after a crash finishes an install that was whole, and drops one that was not', async () => {
  const own = await ownBerth({ offline: true }).start();
  const user = await own.addUser();
  for (const name of ['before-swap', 'in-swap', 'unfinished'])
    await upload(user, { 'SKILL.md': skillText(name, 'Old.') });
  await own.stop('SIGKILL');

  const work = `${treeOf(user)}.work`;
  drop(work, {
    'ready/before-swap/SKILL.md': skillText('before-swap', 'New.'),
    'ready/in-swap/SKILL.md': skillText('in-swap', 'New.'),
    'scrap/x/SKILL.md': skillText('unfinished', 'New.'),
  });
  mkdirSync(join(work, 'previous'), { recursive: true });
  renameSync(join(treeOf(user), 'in-swap'), join(work, 'previous/in-swap'));
  await own.start();
  expect((await skillsOf(user)).map(({ description }) => description)).toEqual(['New.', 'New.', 'Old.']);
  expect(existsSync(join(work, 'scrap'))).toBe(false);
  expect((await user.client.skills.restore('mine', 'in-swap')).description).toBe('Old.');
});

test('the command line adds a folder for everybody, lists, finds and removes it', async () => {
  const folder = join(scratchFolder(), 'recipes');
  drop(folder, { 'SKILL.md': '---\ndescription: Cooks goulash.\n---\n', 'a/b.txt': 'b' });
  symlinkSync('a/b.txt', join(folder, 'link'));
  expect((await berth.cli(['skill', 'add', folder, '--global'])).stdout).toContain(
    'Installed skills/shared/recipes.',
  );
  expect(await bo.sh('cat skills/shared/recipes/link')).toBe('b');
  expect((await berth.cli(['skill', 'search', 'goulash', '-u', 'bo'])).stdout).toMatch(
    /recipes +global +ready/,
  );
  expect((await berth.cli(['skill', 'list'])).stdout).toContain('Cooks goulash.');
  await berth.cli(['skill', 'rm', 'recipes', '-g'], { env: { BERTH_USER: 'bo' } });
  expect((await berth.cli(['skill', 'list'])).stdout).not.toContain('goulash');
  const complaint = async (...words) => (await berth.cli(['skill', 'add', ...words, '-g'])).stderr;
  expect(await complaint(folder, '--folder', 'absent')).toContain('has no folder absent');
  expect(await complaint('git://127.0.0.1/kit')).toContain('clone it yourself');
  expect(await berth.cli(['skill', 'add', 'no/such', '-u', 'bo'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('not exist'),
  });
});

test('a ZIP that is too large is told its own limit', async () => {
  await ada.sh('truncate -s 129M vast.zip');
  await expect(ada.tool('skill_register', { scope: 'mine', path: 'vast.zip' })).rejects.toMatchObject(
    refusal('too_large', 'ZIP is over 128 MiB'),
  );
});

test('a long SKILL.md is cut between two characters', async () => {
  await upload(ada, { 'SKILL.md': `${skillText('wordy').padEnd(99_999)}éé` });
  const { text, text_truncated } = await ada.client.skills.overview('mine', 'wordy');
  expect([text.length, text_truncated]).toEqual([99_999, true]);
});
