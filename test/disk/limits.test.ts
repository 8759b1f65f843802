import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { MIB } from '../../src/core/limits.ts';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth();
let ann: Member;
let bob: Member;
beforeAll(async () => {
  [ann, bob] = await Promise.all([berth.addUser('ann'), berth.addUser('bob')]);
});
beforeEach(async () => {
  await limit('none');
  await ann.sh('pkill sleep; sudo rm -rf big* old* kept /tmp/big*');
  await ann.client.trash.empty();
  await limit('16m');
});

const limit = (to: string | number, name = 'ann', kind = 'user') =>
  berth.admin.disk.setLimit({ kind, name }, to);
const usage = async () => (await ann.client.runtime.disk()).user;
const mib = (count: number) => Buffer.alloc(count * MIB, 'x');
const overLimit = refusal('disk_limit', /limit of ann.* is 16 MiB.*Delete.*admin/);
const trashed = async () => (await ann.client.trash.list()).items.map(({ path }) => path.replace('~/', ''));
/** About 20 MiB a second, for ever, so that a slow machine does not fill up. */
const flood = (file: string) =>
  `python3 -c 'import time\nf = open("${file}", "wb", 0)\nwhile True: f.write(b"x" * (1 << 20)); time.sleep(0.05)'`;

test('usage counts each part by what it takes of the disk', async () => {
  await limit('none');
  await ann.put('old', mib(3));
  await ann.tool('delete_file', { path: 'old' });
  await ann.sh(`
    head -c 2M /dev/zero > big; ln big big-link; truncate -s 1G big-hole /tmp/big-hole
    head -c 4M /dev/zero > /tmp/big; head -c 1M /dev/zero > /usr/local/big
    exec 3> big-gone; rm big-gone; head -c 5M /dev/zero >&3; sleep 600 > /dev/null 2>&1 &`);
  // On a busy machine a look can give the last figures.
  const inMib = async () => {
    const { parts, used } = await usage();
    return Object.fromEntries(
      Object.entries({ ...parts, used }).map(([part, bytes]) => [part, Math.floor(bytes / MIB)]),
    );
  };
  await expect.poll(inMib).toEqual({
    files: 2,
    installs: 1,
    skills: 0,
    database: 0,
    container: 9,
    trash: 3,
    projects: 0,
    used: 15,
  });
  await ann.sh('rm /usr/local/big');
});

test('an upload is cut as it passes the limit, and the old file stays', async () => {
  await ann.put('kept', 'old');
  await expect(ann.put('kept', mib(17))).rejects.toMatchObject(overLimit);
  const unannounced = ReadableStream.from(Array.from({ length: 20 }, () => mib(1)));
  await expect(ann.put('kept', unannounced)).rejects.toMatchObject(overLimit);
  expect(await ann.get('kept')).toBe('old');
  expect(readdirSync(join(ann.home, '../staging'))).toEqual([]);

  const both = await Promise.allSettled([ann.put('big1', mib(10)), ann.put('big2', mib(10))]);
  expect(both.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('over the limit every way of writing is refused, until something is deleted', async () => {
  const folder = await berth.addFolder([[ann, 'write']]);
  await ann.put(`${folder}/theirs`, 'text');
  await ann.put('old-skill/SKILL.md', '---\nname: old\ndescription: An old one.\n---\nText');
  await ann.put('kept', 'some text');
  await limit('none');
  await ann.put('big', mib(17));
  await limit('16m');

  const writes = [
    () => ann.tool('write_file', { path: 'new', content: 'x' }),
    () => ann.tool('write_file', { path: '/tmp/new', content: 'x' }),
    () => ann.tool('write_file', { path: 'user-memory/new.md', content: 'x' }),
    () => ann.tool('append_file', { path: 'kept', content: 'x' }),
    () => ann.tool('edit_file', { path: 'kept', old: 'some', new: 'x'.repeat(9000) }),
    () => ann.tool('move_file', { from: `${folder}/theirs`, to: 'mine' }),
    () => ann.tool('skill_register', { scope: 'mine', path: 'old-skill' }),
    () => ann.tool('fetch_repo', { url: 'http://127.0.0.1:1/repository' }),
    () => ann.client.files.makeFolder('new'),
    () => ann.client.uploads.create('new', 'x'),
  ];
  for (const write of writes) await expect(write(), String(write)).rejects.toMatchObject(overLimit);
  expect(String((await berth.cli(['package', 'install', '-u', 'ann', 'pip:six'])).stderr)).toContain(
    'limit of ann',
  );

  await ann.tool('write_file', { path: 'kept', content: 'less' });
  await ann.tool('move_file', { from: 'kept', to: `${folder}/kept` });
  await ann.sh('rm big');
  await ann.put('big', mib(8));
});

test('the oldest trash makes room, but only if that is enough', async () => {
  for (const path of ['old1', 'old2', 'old3']) {
    await ann.put(path, mib(4));
    await ann.tool('delete_file', { path });
  }
  await expect(ann.put('big', mib(17))).rejects.toMatchObject(overLimit);
  expect(await trashed()).toEqual(['old3', 'old2', 'old1']);
  await ann.put('big', mib(5));
  expect(await trashed()).toEqual(['old3', 'old2']);

  await ann.sh('head -c 5M /dev/zero > big2');
  await expect.poll(trashed).toEqual(['old3']);
  expect((await ann.run('true')).notices).toEqual([]);
});

test('a project counts against its owner, deleted too, unless it has a limit of its own', async () => {
  const project = await ann.client.projects.create({ name: 'Films' });
  await ann.client.projects.setMember(project, 'bob', 'write');
  await bob.put(`${project.path}/a`, mib(10));
  await expect(bob.put(`${project.path}/b`, mib(10))).rejects.toMatchObject(overLimit);

  expect(await limit('12m', 'ann/films', 'project')).toMatchObject({ limit: 12 * MIB, counts_against: null });
  await expect(bob.put(`${project.path}/b`, mib(3))).rejects.toMatchObject(
    refusal('disk_limit', 'ann/films'),
  );
  expect((await usage()).parts.projects).toBe(0);
  expect(await limit('default', 'ann/films', 'project')).toMatchObject({
    limit: null,
    counts_against: 'ann',
  });

  await ann.client.projects.delete(project);
  const discarded = join(berth.dataDir, 'trash', `project-${project.id}`);
  await expect.poll(async () => Math.floor((await usage()).parts.trash / MIB)).toBe(10);
  await ann.put('old', mib(4));
  await ann.tool('delete_file', { path: 'old' });
  await ann.put('big', mib(4));
  expect([existsSync(discarded), await trashed()]).toEqual([true, []]);
  await ann.put('big2', mib(6));
  expect(existsSync(discarded)).toBe(false);
});

test("nothing that another member does with a project costs its owner's trash or programs", async () => {
  await ann.put('old', mib(8));
  await ann.tool('delete_file', { path: 'old' });
  const gift = await bob.client.projects.create({ name: 'Gift' });
  await bob.client.projects.setMember(gift, 'ann', 'read');
  await bob.put(`${gift.path}/a`, mib(10));
  const handOver = () => bob.client.projects.update(gift, { owner: 'ann' });
  await expect(handOver()).rejects.toMatchObject(refusal('disk_limit', 'not handed over'));
  await bob.sh(`rm ${gift.path}/a`);
  const project = await handOver();

  await expect(bob.put(`${project.path}/a`, mib(10))).rejects.toMatchObject(overLimit);
  expect((await bob.run(flood(`${project.path}/a`))).exit_code).toBe(137);
  await bob.client.projects.setMember(project, 'bob', null);
  await ann.put('big', mib(2));
  expect(await ann.run('head -c 2M /dev/zero > big2')).toMatchObject({ exit_code: 0, notices: [] });
  await expect.poll(async () => (await usage()).used).toBeGreaterThan(16 * MIB);
  expect(await trashed()).toEqual(['old']);
  await ann.sh(`rm ${project.path}/a`);
});

test.each([
  ['a file in /tmp, under sudo', `sudo ${flood('/tmp/big')}`],
  ['a deleted file', `exec 3> big; rm big; ${flood('/dev/fd/3')}`],
  [
    'many small files',
    `mkdir big; python3 -c 'for n in range(99999): open(f"big/{n}", "wb").write(b"x" * 16384)'`,
  ],
])('a command that keeps writing is ended and told why, and others live on: %s', async (_, command) => {
  const job = await ann.startJob();
  const { exit_code, notices } = await ann.run(command);
  expect([exit_code, notices]).toEqual([137, [expect.stringMatching(/Berth ended ".*limit of ann/)]]);
  expect(await job.isRunning()).toBe(true);
});

test("in a shared folder only its writer is ended, and not somebody's work at home", async () => {
  const folder = await berth.addFolder([
    [ann, 'write'],
    [bob, 'write'],
  ]);
  await limit('none');
  await limit('4m', folder.replace('shared/', ''), 'folder');
  const { process_id } = await ann.run(flood('big'), { background: true });
  expect((await bob.run(flood(`${folder}/big`))).notices).toEqual([expect.stringContaining('shared folder')]);
  expect(await ann.tool('process', { action: 'wait', process_id, timeout: 0.01 })).toMatchObject({
    running: true,
  });
  await ann.tool('process', { action: 'kill', process_id });
  await bob.sh(`rm ${folder}/big`);
  await ann.put(`${folder}/small`, 'fits');
});

test('a writer that the guest does not show loses its container, and can then clean up', async () => {
  // The guest takes a process with this name and no mark for one of Berth's own, so it is started from outside.
  const container = await ann.idleContainerId();
  const job = await ann.startJob();
  await ann.sh('cp /usr/bin/python3 /tmp/berth-hidden');
  await docker(
    'exec',
    '-d',
    container,
    'sh',
    '-c',
    `exec ${flood('/root/big').replace('python3', '/tmp/berth-hidden')}`,
  );
  await expect
    .poll(() => berth.logged('security.disk_computer_stopped'), { timeout: 60_000 })
    .toHaveLength(1);
  await ann.client.previews.ports();
  expect(await ann.client.runtime.status()).toMatchObject({ state: 'stopped', asleep: true });
  const { notices } = await ann.run('rm big /tmp/berth-hidden');
  expect(notices).toEqual([expect.stringMatching(/stopped this computer.*limit of ann/)]);
  expect(await job.isRunning()).toBe(false);
  await ann.put('kept', 'fits');
});

test('an admin lists and sets limits from the command line, and bad ones are refused', async () => {
  expect((await berth.cli(['disk', 'limit', 'user', 'bob', '2g'])).stdout).toMatch(
    /^bob uses .* Limit: 2 GiB/,
  );
  expect((await berth.cli(['disk'])).stdout).toMatch(/user +bob +[\d.]+ KiB +0 bytes +2 GiB\n/);
  for (const bad of ['0', '5', '101%', 'lots', -1])
    await expect(limit(bad)).rejects.toMatchObject(refusal('invalid_input', 'such as 500m'));
  await expect(limit('1g', 'ann/none', 'project')).rejects.toMatchObject(refusal('not_found'));
  const { defaults, box } = await berth.admin.disk.list();
  expect(defaults).toEqual({ user: Math.floor(box.total / 2), folder: null });
});
