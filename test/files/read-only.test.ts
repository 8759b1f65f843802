import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
let ann: Member;
let bob: Member;
let family: string;
let trashId: string;

beforeAll(async () => {
  [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
  family = await berth.addFolder([
    [ann, 'write'],
    [bob, 'read'],
  ]);
  await ann.put(`${family}/gone`, 'gone');
  trashId = (await ann.tool('delete_file', { path: `${family}/gone` })).trash_id;
  await ann.put(`${family}/README.md`, 'text');
  await bob.put('own', 'text');
});

const writes = (who, place) => ({
  write_file: () => who.tool('write_file', { path: `${place}/README.md`, content: 'x' }),
  append_file: () => who.tool('append_file', { path: `${place}/README.md`, content: 'x' }),
  edit_file: () => who.tool('edit_file', { path: `${place}/README.md`, old: 'text', new: 'x' }),
  delete_file: () => who.tool('delete_file', { path: `${place}/README.md` }),
  'move out': () => who.tool('move_file', { from: `${place}/README.md`, to: 'stolen' }),
  'move in': () => who.tool('move_file', { from: 'own', to: `${place}/own` }),
  upload: () => who.put(`${place}/new`, 'x'),
  'make a folder': () => who.client.files.makeFolder(`${place}/new`),
  restore: () => who.client.trash.restore({ path: place, id: trashId }),
  'empty the trash': () => who.client.trash.empty(place),
});

test('a read-only member is refused by every tool and route, and can read by each', async () => {
  for (const [name, write] of Object.entries(writes(bob, family))) {
    await expect(write(), name).rejects.toMatchObject(refusal('read_only', 'Ask for write access'));
  }
  expect(await bob.list(family)).toEqual([`${family}/README.md`]);
  expect([await bob.get(`${family}/README.md`), await bob.sh(`cat ${family}/README.md`)]).toEqual([
    'text',
    'text',
  ]);
  expect((await bob.client.trash.list(family)).items).toMatchObject([{ id: trashId }]);
  expect((await bob.client.files.zip(family)).status).toBe(200);
});

test('a viewer is refused even where they were given write access', async () => {
  const cat = await berth.addUser();
  await berth.admin.folders.setMember(family.split('/')[1], cat.name, 'write');
  await berth.admin.users.update(cat.name, { role: 'viewer' });
  const all = { ...writes(cat, family), project: () => cat.tool('project', { action: 'create', name: 'x' }) };
  for (const [name, write] of Object.entries(all)) {
    await expect(write(), name).rejects.toMatchObject(refusal('forbidden', 'viewer'));
  }
  expect(await cat.get(`${family}/README.md`)).toBe('text');
});

test('in the shell, with sudo or without, nothing changes a read-only place', async () => {
  const closed = ['shared', 'projects', 'skills', 'skills/builtin', 'skills/shared', `skills/${bob.name}`];
  const places = [family, 'docs', 'user-memory', 'shared-memory', ...closed];
  const attempts = [
    'touch $0/new',
    'mkdir $0/new',
    'chmod 777 $0',
    'rm -rf $0',
    'mv $0 $0.old',
    'mount -o remount,rw,bind $0',
    'umount $0',
    'unshare -rm sh -c "mount -o remount,rw,bind $0 && touch $0/new"',
  ];
  const snapshot = `find ${places.join(' ')} -printf '%p %m %s %C@\\n'`;
  const before = await bob.sh(snapshot);
  const lines = places.flatMap((place) =>
    ['', 'sudo'].flatMap((sudo) =>
      attempts.map((attempt) => `${sudo} sh -c '${attempt}' ${place} && echo '${sudo} ${attempt}' ${place}`),
    ),
  );
  const { stdout, stderr } = await bob.run(lines.join('\n'));
  expect(stdout).toBe('');
  expect(stderr).not.toContain('not found');
  expect(await bob.sh(snapshot)).toBe(before);
  expect(await bob.sh('cat user-memory/README.md')).toContain('memory_search');
});

test('the tools cannot change the guide, the skills or a closed level', async () => {
  for (const path of ['docs/index.md', 'docs/new', 'skills/shared/x', 'shared/README.md']) {
    await expect(bob.put(path, 'x')).rejects.toMatchObject(refusal('read_only'));
  }
  await expect(bob.put('shared/new/x', 'x')).rejects.toMatchObject(
    refusal('not_found', 'not shared with you'),
  );
  expect(await bob.get('docs/index.md')).toContain('# Your computer');
});

test("an absent folder and somebody else's give the same error", async () => {
  const cat = await berth.addUser();
  const error = (path) =>
    cat.get(`${path}/README.md`).catch(({ code, message }) => [code, message.replace(path, '')]);
  expect(await error(family)).toEqual(['not_found', expect.any(String)]);
  expect(await error(family)).toEqual(await error('shared/nothing'));
});
