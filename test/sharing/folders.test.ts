import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const folders = () => berth.admin.folders;

test.each(['Family Photos', 'Città', `it's "$(id)", a=b`, '-v', '100%'])(
  'a folder named %s is the same in the shell',
  async (name) => {
    const ann = await berth.addUser();
    await ann.sh('true');
    await folders().create(name.normalize('NFD'));
    await folders().setMember(name.toUpperCase(), ann.name, 'write');
    await ann.put(`shared/${name}/file`, 'text');
    const read = async () => (await ann.run('cat "shared/$NAME/file"', { env: { NAME: name } })).stdout;
    expect(await read()).toBe('text');
    await ann.client.runtime.recreate();
    expect(await read()).toBe('text');
    await expect(folders().create(name.toUpperCase())).rejects.toMatchObject(refusal('conflict', name));
  },
);

test('only an admin manages folders, and a member sees only their own', async () => {
  const ann = await berth.addUser();
  const [mine] = await Promise.all([berth.addFolder([[ann, 'write']]), berth.addFolder([])]);
  const name = mine.split('/')[1];
  const { folders: own } = ann.client;
  for (const attempt of [
    () => own.create('x'),
    () => own.delete(name),
    () => own.setMember(name, ann.name, null),
  ]) {
    await expect(attempt()).rejects.toMatchObject(refusal('forbidden'));
  }
  expect((await own.list()).folders).toMatchObject([{ path: mine, access: 'write' }]);
});

test('"everyone" covers later members but no app\'s users, and an entry by name wins', async () => {
  const ann = await berth.addUser();
  await folders().create('all');
  await folders().setMember('all', 'everyone', 'write');
  await folders().setMember('all', ann.name, 'read');
  const later = await berth.addUser();
  await later.sh('echo text > shared/all/file');
  await expect(ann.put('shared/all/file', '')).rejects.toMatchObject(refusal('read_only'));

  const visitor = createClient({ url: berth.url, key: berth.key, appUserId: 'visitor' });
  await expect(visitor.files.download('shared/all/file')).rejects.toMatchObject(refusal('not_found'));

  expect(await folders().setMember('all', ann.name, null)).toEqual({ access: 'write', pending: [] });
  await folders().setMember('all', 'everyone', null);
  expect(await later.sh('ls shared')).toBe('README.md');
  await expect(berth.addUser('Everyone')).rejects.toMatchObject(refusal('invalid_input', 'reserved'));
});

test('a new folder with the name of a deleted one is empty, and the old files are kept', async () => {
  const ann = await berth.addUser();
  const { id } = await folders().create('again');
  await folders().setMember('again', ann.name, 'write');
  await ann.sh('echo old > shared/again/file');
  await folders().delete('again');
  await folders().create('again');
  await folders().setMember('again', ann.name, 'write');

  expect([await ann.sh('ls -A shared/again'), await ann.list('shared/again')]).toEqual(['', []]);
  const trash = join(berth.dataDir, 'trash');
  expect(readdirSync(trash)).toContain(`folder-${id}`);
  expect(readFileSync(join(trash, `folder-${id}/files/file`), 'utf8')).toBe('old\n');
});
