import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { ownBerth, refusal, sharedBerth } from '../support/fixtures.ts';
import { addWriter } from './support.ts';

const berth = sharedBerth({ offline: true });

test('search covers both stores, and nobody else finds a private note', async () => {
  const [ann, bob] = [await addWriter(berth), await addWriter(berth)];
  await ann.write('user-memory/quokka.md', 'a quokka of my own');
  await ann.write('shared-memory/zoo.md', 'we saw a quokka there');
  expect(await ann.find('quokka')).toEqual(['user-memory/quokka.md', 'shared-memory/zoo.md']);
  expect(await ann.find('quokka', { limit: 1 })).toEqual(['user-memory/quokka.md']);
  expect(await ann.find('quokka', { scope: 'user' })).toEqual(['user-memory/quokka.md']);
  expect(await ann.find('quokka', { scope: 'shared' })).toEqual(['shared-memory/zoo.md']);

  expect(await bob.find('quokka of my own')).toEqual(['shared-memory/zoo.md']);
  expect([await bob.list('user-memory'), await bob.history()]).toEqual([[], []]);
  await expect(bob.client.memory.change(await ann.latest())).rejects.toMatchObject(refusal('not_found'));
});

test('a person starts with write access to the shared store, and an account made by an app with none', async () => {
  const ann = await addWriter(berth);
  await ann.write('shared-memory/door.md', 'the door code is narwhal');
  const id = await ann.latest('shared-memory');
  const { key } = await berth.admin.keys.create({ name: 'app', scopes: ['act_for_users'] });
  const guest = createClient({ url: berth.url, key, appUserId: 'guest' });

  await guest.files.upload('user-memory/own.md', 'narwhal');
  const { data } = await guest.tools.call('memory_search', { query: 'narwhal' });
  expect(data.hits).toEqual([{ path: 'user-memory/own.md', snippet: 'narwhal' }]);
  for (const attempt of [
    () => guest.tools.call('memory_search', { query: 'narwhal', scope: 'shared' }),
    () => guest.files.download('shared-memory/door.md'),
    () => guest.files.upload('shared-memory/new.md', 'x'),
    () => guest.memory.history({ path: 'shared-memory' }),
    () => guest.memory.change(id),
    () => guest.memory.undo(id),
  ]) {
    await expect(attempt()).rejects.toMatchObject(refusal('not_found', 'not shared with you'));
  }
});

test('a read-only member reads and changes nothing, and a removed one finds nothing', async () => {
  const [ann, bob] = [await addWriter(berth), await addWriter(berth)];
  const path = 'shared-memory/rules.md';
  await ann.write(path, 'axolotl');
  await berth.admin.sharedMemory.setMember(bob.name, 'read');
  await bob.write('user-memory/mine.md', 'mine');
  for (const attempt of [
    () => bob.write(path, 'x'),
    () => bob.client.files.upload(path, 'x'),
    () => bob.client.files.makeFolder('shared-memory/folder'),
    () => bob.call('delete_file', { path }),
    () => bob.call('move_file', { from: path, to: 'user-memory/' }),
    () => bob.call('move_file', { from: 'user-memory/mine.md', to: 'shared-memory/' }),
    async () => bob.undo(await bob.latest(path), { force: true }),
  ]) {
    await expect(attempt()).rejects.toMatchObject(refusal('read_only', 'Ask for write access'));
  }
  expect([await bob.read(path), await bob.find('axolotl')]).toEqual(['axolotl', [path]]);

  await berth.admin.sharedMemory.setMember(bob.name, null);
  expect(await bob.find('axolotl')).toEqual([]);
});

test('deleting a user moves their database to the trash, whole', async () => {
  const ann = await addWriter(berth);
  await ann.write('user-memory/keep.md', 'still here');
  await berth.admin.users.delete(ann.name);

  const folder = join(berth.dataDir, 'trash', `user-${ann.id}`);
  expect(readdirSync(folder).filter((name) => name.startsWith('user.db'))).toEqual(['user.db']);
  const db = new Sqlite(join(folder, 'user.db'));
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
  expect(db.prepare('SELECT path, text FROM notes').all()).toEqual([{ path: 'keep.md', text: 'still here' }]);
  db.close();

  await berth.addUser(ann.name);
  expect(await ann.list('user-memory')).toEqual([]);
});

test("a user's database from a newer version is refused untouched", async () => {
  const ann = await addWriter(berth);
  const file = join(berth.dataDir, 'users', ann.id, 'user.db');
  new Sqlite(file).exec('PRAGMA user_version = 999').close();
  const before = readFileSync(file);
  await expect(ann.write('user-memory/n.md', 'x')).rejects.toMatchObject(refusal('conflict', 'newer Berth'));
  expect(readFileSync(file).equals(before)).toBe(true);
});

test('notes and their history outlast a crash', async () => {
  const own = await ownBerth({ offline: true }).start();
  const ann = await addWriter(own);
  await ann.write('user-memory/n.md', 'one');
  await own.stop('SIGKILL');
  await own.start();
  await ann.write('user-memory/n.md', 'two');
  await ann.undo(await ann.latest());
  expect(await ann.find('one')).toEqual(['user-memory/n.md']);
});
