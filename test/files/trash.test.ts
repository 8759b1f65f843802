import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownBerth, refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });

test('one member gets back, whole, what another deleted', async () => {
  const [ann, bob, cat] = await Promise.all([berth.addUser(), berth.addUser(), berth.addUser()]);
  const family = await berth.addFolder([
    [ann, 'write'],
    [bob, 'write'],
  ]);
  await ann.sh(`cd ${family}; mkdir -p a/b; echo true > a/b/run; chmod 750 a/b/run; ln -s run a/b/link`);
  const describe = `cd ${family}; find a/b -mindepth 1 -printf '%p %m %u %l %T@\\n' | sort`;
  const before = await ann.sh(describe);

  await ann.tool('delete_file', { path: `${family}/a/b`, recursive: true });
  expect(await ann.sh(`rmdir ${family}/a; sudo find ~ -name run`)).toBe('');
  const { items } = await bob.client.trash.list(family);
  expect(items).toMatchObject([{ path: `${family}/a/b`, type: 'directory', deleted_by: ann.name }]);
  expect((await ann.client.trash.list()).items).toEqual([]);
  await expect(cat.client.trash.list(family)).rejects.toMatchObject(refusal('not_found'));
  await expect(cat.client.trash.restore({ id: items[0].id })).rejects.toMatchObject(refusal('not_found'));

  await bob.client.trash.restore({ path: family, id: items[0].id });
  expect(await bob.sh(describe)).toBe(before);
  expect((await bob.client.trash.list(family)).items).toEqual([]);
});

test('a restore never replaces anything', async () => {
  const ann = await berth.addUser();
  await ann.put('file', 'old');
  const { trash_id: id } = await ann.tool('delete_file', { path: 'file' });
  await ann.put('file', 'new');
  await expect(ann.client.trash.restore({ id })).rejects.toMatchObject(refusal('conflict', 'never replaced'));
  await ann.client.trash.restore({ id, to: 'earlier/file' });
  expect([await ann.get('file'), await ann.get('earlier/file')]).toEqual(['new', 'old']);
});

test('one item or all are erased, and an id is never a path', async () => {
  const ann = await berth.addUser();
  const ids = [];
  for (const path of ['a', 'b', 'c']) {
    await ann.put(path, path);
    ids.push((await ann.tool('delete_file', { path })).trash_id);
  }
  await expect(ann.client.trash.empty('~', '../home')).rejects.toMatchObject(refusal('not_found'));
  expect(await ann.client.trash.empty('~', ids[1])).toEqual({ erased: 1 });
  expect((await ann.client.trash.list()).items.map(({ path }) => path).sort()).toEqual(['a', 'c']);
  expect(await ann.client.trash.empty()).toEqual({ erased: 2 });
  expect(readdirSync(join(ann.home, '../trash'))).toEqual([]);
});

test('an item goes after 30 days', async () => {
  const own = await ownBerth({ offline: true }).start();
  const ann = await own.addUser();
  const trash = join(ann.home, '../trash');
  for (const days of [29, 31]) {
    await ann.put(`${days}`, 'text');
    const { trash_id } = await ann.tool('delete_file', { path: `${days}` });
    const aged = `${Date.now() - days * 24 * 3600_000}-aged`;
    for (const end of ['', '.json']) renameSync(join(trash, trash_id + end), join(trash, aged + end));
  }
  await own.stop();
  await own.start();
  await expect.poll(() => readdirSync(trash)).toHaveLength(2);
  expect((await ann.client.trash.list()).items).toMatchObject([{ path: '29' }]);
});
