import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { ODDITIES, treeOf } from './tree.ts';

const berth = sharedBerth();
let ada: Member;
let bob: Member;
let folder: string;
let saved: string[];

const cli = async (member: Member, ...args: string[]) => {
  const { stdout, stderr, exitCode } = await berth.cli(['snapshot', '--user', member.name, ...args]);
  expect(exitCode, stderr).toBe(0);
  return stdout;
};

beforeAll(async () => {
  [ada, bob] = [await berth.addUser('ada'), await berth.addUser('bob')];
  folder = await berth.addFolder([
    [ada, 'write'],
    [bob, 'read'],
  ]);
  await ada.sh(`cd ${folder} && ${ODDITIES}`);
  await ada.sh('mkdir -p work/private && echo plan > work/plan && echo diary > work/private/diary');
  saved = await treeOf(ada, folder);
  expect(await ada.client.snapshots.list(folder)).toEqual({ area: folder, snapshots: [] });
  await berth.admin.backup.snapshot();
});

test('a shared folder comes back whole after rm -rf, and the restore can be undone', async () => {
  await ada.sh(`rm -rf ${folder}/* && echo newer > ${folder}/newer`);
  const since = await treeOf(ada, folder);
  expect(await cli(bob, 'files', folder)).toMatch(/^run\.sh +18 bytes +2001-02-03T04:05:06\.789Z +missing$/m);

  const said = await cli(ada, 'restore', folder);
  expect(said).toContain('9 brought back, 0 replaced');
  expect((await treeOf(bob, folder)).sort()).toEqual([...saved, ...since].sort());

  await cli(ada, ...said.split('berth snapshot --user ada ')[1].trim().split(' '));
  expect(await treeOf(ada, folder)).toEqual(since);
  expect(await ada.client.snapshots.restores(folder)).toEqual({ restores: [] });
});

test('what a restore replaces goes to the trash, and an undo spares what was changed since', async () => {
  await ada.sh(`cd ${folder} && echo mine > run.sh && mkdir zero && echo inside > zero/file`);
  const { id, added, replaced } = await ada.client.snapshots.restore({ path: folder });
  expect({ added, replaced }).toEqual({ added: 7, replaced: 2 });
  expect(await ada.sh(`${folder}/run.sh`)).toBe('hi');
  expect((await bob.client.snapshots.restores(folder)).restores).toMatchObject([
    { id, restored_by: 'ada', items: 9 },
  ]);
  await expect(bob.client.snapshots.undo(id, folder)).rejects.toMatchObject(refusal('read_only'));

  await ada.sh(`echo work > ${folder}/empty/since`);
  const reports = [];
  expect(await ada.client.snapshots.undo(id, folder, { onProgress: (each) => reports.push(each) })).toEqual({
    undone: 8,
    kept: [`${folder}/empty`],
    kept_count: 1,
  });
  expect(reports).toEqual([{ message: 'Undoing', step: 1, steps: 9 }]);
  expect(await ada.sh(`cd ${folder} && cat run.sh zero/file empty/since && ls`)).toBe(
    'mine\ninside\nwork\nempty\nnewer\nrun.sh\nzero',
  );
});

test('only what is missing can be asked for, at any depth and under any name', async () => {
  await ada.sh(`mkdir -p ${folder}/'a [1]*/deep'`);
  const restored = await ada.client.snapshots.restore({ path: folder, only_missing: true });
  expect(restored).toMatchObject({ added: 6, replaced: 0, skipped: 2 });
  expect(await ada.sh(`cd ${folder} && cat run.sh a*/deep/* *.bin`)).toBe('mine\none\nbytes');
});

test('a ninth restore at once is refused, though the others only wait for their turn', async () => {
  const leaving = new AbortController();
  const restores = Array.from({ length: 12 }, () =>
    ada.client.snapshots.restore({ path: 'work/plan' }, { signal: leaving.signal }),
  );
  await expect(Promise.all(restores)).rejects.toMatchObject(refusal('rate_limited', 'Wait for them'));
  leaving.abort();
  await Promise.allSettled(restores);
});

test('a reader restores a copy into their home, and never into the folder', async () => {
  const path = `${folder}/run.sh`;
  await expect(bob.client.snapshots.restore({ path })).rejects.toMatchObject(refusal('read_only'));
  await expect(bob.client.snapshots.take(folder)).rejects.toMatchObject(refusal('read_only'));
  await expect(bob.client.snapshots.restore({ path, to: '/tmp/x' })).rejects.toMatchObject(
    refusal('invalid_input', 'Choose a place'),
  );
  await bob.client.snapshots.restore({ path, to: 'old/run.sh' });
  expect(await bob.sh('old/run.sh && echo more >> old/run.sh')).toBe('hi');
});

test("a restore that would pass the folder's limit is refused before anything is unpacked", async () => {
  const name = folder.split('/')[1];
  await berth.admin.disk.setLimit({ kind: 'folder', name }, '4m');
  const request = { path: `${folder}/big`, to: `${folder}/bigger` };
  await ada.client.trash.empty(folder);
  await expect(ada.client.snapshots.restore(request)).rejects.toMatchObject(refusal('disk_limit'));
  expect(await ada.list(folder)).not.toContain(request.to);
});

test('a member sees only the snapshots of what they could read then, and can read now', async () => {
  const [home] = (await ada.client.snapshots.list()).snapshots;
  await expect(bob.client.snapshots.files(home.id)).rejects.toMatchObject(
    refusal('not_found', 'no such snapshot'),
  );

  const project = await ada.client.projects.create({ name: 'Gift' });
  await ada.put(`${project.path}/surprise`, 'for bob');
  // A path that is too long to open stands for any file that restic cannot read.
  const deep = "import os; [(os.mkdir('d' * 200), os.chdir('d' * 200)) for _ in range(21)]";
  await ada.sh(`cd ${project.path} && python3 -c "${deep}"`);
  await expect(ada.client.snapshots.take(project.path)).rejects.toMatchObject(
    refusal('snapshot_failed', /was taken, but 1 .*file name too long.*\n"projects\/ada\/gift\/ddd/),
  );
  await ada.sh(`rm -r ${project.path}/d*`);
  const [before] = (await ada.client.snapshots.list(project.path)).snapshots;
  await expect(bob.client.snapshots.list(project.path)).rejects.toMatchObject(
    refusal('not_found', 'not shared'),
  );
  await ada.client.projects.setMember(project, 'bob', 'read');
  expect((await bob.client.snapshots.list(project.path)).snapshots).toEqual([]);
  const request = { snapshot: before.id, path: `${project.path}/surprise`, to: 'peek' };
  await expect(bob.client.snapshots.restore(request)).rejects.toMatchObject(refusal('not_found'));
  const forEveryoneAt = async (time: string) => {
    berth.query(`UPDATE snapshots SET snapshot = json_set(snapshot, '$.readers', json('["everyone"]'), '$.taken_at', '${time}')
      WHERE id LIKE '${before.id}%'`);
    return (await bob.client.snapshots.list(project.path)).snapshots.length;
  };
  expect([await forEveryoneAt('2020-01-01T00:00:00.000Z'), await forEveryoneAt(before.taken_at)]).toEqual([
    0, 1,
  ]);
  for (const path of ['user-memory', '/etc', 'shared'])
    await expect(ada.client.snapshots.list(path)).rejects.toMatchObject(
      refusal('invalid_input', 'has no snapshots'),
    );
});

test("a security group's path rules hold in the past too, and mount points stay out of it", async () => {
  await ada.sh('rm -rf work');
  await berth.admin.groups.set('careful', { rules: [{ effect: 'deny', path: ['work/private'] }] });
  await berth.admin.users.update('ada', { group: 'careful' });
  const names = async (path: string) =>
    (await ada.client.snapshots.files('latest', path)).entries.map(({ name }) => name);
  expect(await names('~')).toEqual(['work']);
  expect(await names('work')).toEqual(['plan']);
  await expect(ada.client.snapshots.restore({ path: 'work/private/diary', to: 'out' })).rejects.toMatchObject(
    refusal('forbidden'),
  );
  await ada.client.snapshots.restore({ path: '~', to: 'copy' });
  expect(readdirSync(join(ada.home, 'copy/work'))).toEqual(['plan']);
  expect(existsSync(join(ada.home, 'copy/shared'))).toBe(false);
});

test('the list follows the repository after a crash, and expired snapshots leave it', async () => {
  const ids = () => berth.query<{ id: string }>('SELECT id FROM snapshots ORDER BY id').map(({ id }) => id);
  const inRepository = () => readdirSync(join(berth.dataDir, 'snapshots/repository/snapshots')).sort();
  const listed = await ada.client.snapshots.list(folder);
  await berth.stop('SIGKILL');
  berth.query('DELETE FROM snapshots');
  await berth.start();
  expect((await ada.client.snapshots.list(folder)).snapshots.map(({ id }) => id)).toEqual([
    listed.snapshots[0].id,
  ]);
  expect(ids()).toEqual(inRepository());

  const asked = "part IN (SELECT 'space:' || id FROM spaces WHERE kind = 'project')";
  const [old] = berth.query<{ id: string }>(`SELECT id FROM snapshots WHERE ${asked}`);
  berth.query(
    `UPDATE snapshots SET snapshot = json_set(snapshot, '$.taken_at', '2020-01-01T00:00:00.000Z') WHERE ${asked}`,
  );
  rmSync(join(berth.dataDir, 'users', bob.id, 'skills'), { recursive: true });
  await berth.admin.backup.snapshot();
  expect(ids()).not.toContain(old.id);
  expect(ids()).toEqual(inRepository());
  expect((await berth.admin.backup.status()).snapshots).toMatchObject({
    daily: true,
    failure: null,
    running: null,
  });
});
