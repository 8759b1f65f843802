import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });

async function say(...args) {
  const { stdout, stderr } = await berth.cli(args);
  return (stdout + stderr).trim();
}

test('a folder is made, shared, listed, unshared and deleted', async () => {
  await berth.addUser('ann');
  expect(await say('folder', 'add', 'Family Photos')).toContain("berth folder share 'Family Photos'");
  expect(await say('folder', 'share', 'Family Photos', 'everyone')).toBe(
    'everyone can read shared/Family Photos.',
  );
  await say('folder', 'share', 'Family Photos', 'ann', '--write');
  expect(await say('folder', 'list')).toMatch(/Family Photos +everyone \(read\), ann \(write\)/);
  expect(await say('folder', 'unshare', 'Family Photos', 'ann')).toBe('ann can read shared/Family Photos.');
  await say('folder', 'delete', 'Family Photos');
  expect(await say('folder', 'list')).toContain('There are no shared folders');
});

test('a project is made, shared, handed over, left and deleted', async () => {
  await Promise.all([berth.addUser('bob'), berth.addUser('cat')]);
  const [bob, cat] = ['bob', 'cat'].map(
    (user) =>
      (...args) =>
        say('project', ...args, '--user', user),
  );
  expect(await bob('add', 'Città 2027')).toBe('Made projects/bob/citta-2027.');
  await cat('block', 'bob');
  expect([await cat('blocked'), await bob('share', 'citta-2027', 'cat')]).toEqual([
    'bob',
    'berth: cat does not accept this share.',
  ]);
  await cat('unblock', 'bob');
  expect(await bob('share', 'citta-2027', 'cat')).toBe('cat can read projects/bob/citta-2027.');
  await bob('change', 'citta-2027', '--name', 'Trip');
  expect(await bob('hand-over', 'projects/bob/citta-2027', 'cat')).toBe(
    'Trip is at projects/cat/citta-2027.',
  );
  expect(await bob('leave', 'cat/citta-2027')).toBe('bob has no access to projects/cat/citta-2027.');
  expect(await cat('list')).toMatch(/projects\/cat\/citta-2027 +Trip +cat \(write\)$/);
  expect(await cat('delete', 'citta-2027')).toContain('Deleted projects/cat/citta-2027');
  expect(await say('project', 'leave', 'x')).toContain('--user');
});

test('a file goes up and comes down, and replaces nothing unasked', async () => {
  const ann = await berth.addUser();
  const file = (...args) => say('file', ...args, '--user', ann.name);
  const [from, to] = [join(scratchFolder(), 'é.txt'), scratchFolder()];
  writeFileSync(from, 'text');
  expect(await file('put', from, 'in/')).toBe('Wrote in/é.txt (4 bytes).');
  expect(await file('put', from, 'in')).toBe('berth: in/é.txt exists. Add --force to replace it.');
  expect(await file('put', '-')).toContain('no name');
  expect(await file('put', `${from}.gone`)).toContain('does not exist');
  expect(await file('get', 'in')).toContain('--zip');
  await berth.cli(['file', 'put', '-', 'in/é.txt', '--force', '--user', ann.name], { input: 'piped' });
  await file('get', 'in/é.txt', to);
  expect(await file('get', 'in/é.txt', from)).toContain('exists, and is never replaced');
  expect([readFileSync(join(to, 'é.txt'), 'utf8'), readFileSync(from, 'utf8')]).toEqual(['piped', 'text']);
  expect(await file('get', 'in', '-', '--zip')).toMatch(/^PK.*é\.txt/s);
});

test("a share's trash is listed, restored from and emptied", async () => {
  const ann = await berth.addUser();
  const family = await berth.addFolder([[ann, 'write']]);
  const trash = (...args) => say('trash', ...args, '--in', family, '--user', ann.name);
  const ids = [];
  for (const name of ['\u001b[2Jone', 'two']) {
    await ann.put(`${family}/${name}`, name);
    ids.push((await ann.tool('delete_file', { path: `${family}/${name}` })).trash_id);
  }
  expect(await trash('list')).toMatch(new RegExp(`${ids[0]} +${family}/\\?\\[2Jone .* ${ann.name}`));
  expect(await trash('restore', ids[1])).toBe(`Restored ${family}/two.`);
  expect(await trash('empty')).toBe('Erased 1 item.');
});
