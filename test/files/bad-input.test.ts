import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { asRoot } from '../support/docker.ts';
import { ownBerth, refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
let ann: Member;

beforeAll(async () => {
  ann = await berth.addUser();
});

test.each([
  ['a NUL', 'a\0b', 'NUL'],
  ['an over-long name', 'é'.repeat(128), '255 bytes'],
  ['an over-long path', 'a/'.repeat(2100), '4096 bytes'],
  ['an empty path', '', 'empty'],
])('%s is refused by name', async (_, path, words) => {
  const refused = refusal('invalid_input', words);
  await ann.put('file', 'old');
  await expect(ann.tool('write_file', { path, content: '' })).rejects.toMatchObject(refused);
  await expect(ann.tool('move_file', { from: 'file', to: path })).rejects.toMatchObject(refused);
  await expect(ann.tool('delete_file', { path })).rejects.toMatchObject(refused);
  await expect(ann.get(path)).rejects.toMatchObject(refused);
  expect(await ann.get('file')).toBe('old');
});

test('a FIFO or a device is never opened, and can still be deleted', async () => {
  await ann.sh('mkfifo pipe /tmp/pipe');
  const special = refusal('invalid_input', 'Only regular files');
  for (const path of ['pipe', '/tmp/pipe', '/dev/zero']) {
    await expect(ann.get(path)).rejects.toMatchObject(special);
    await expect(ann.put(path, 'x')).rejects.toMatchObject(special);
  }
  await ann.tool('delete_file', { path: 'pipe' });
  expect(await ann.sh('test ! -e pipe && stat -c %F /tmp/pipe')).toBe('fifo');
});

test('a name that is not UTF-8 can be listed, moved and deleted', async () => {
  await ann.sh("mkdir old; echo text > old/$'caf\\xe9'");
  const [path] = await ann.list('old');
  const { to } = await ann.tool('move_file', { from: path, to: '/tmp/' });
  expect(await ann.sh("cat /tmp/$'caf\\xe9'")).toBe('text');
  await ann.tool('delete_file', { path: to });
  expect((await ann.run("test -e /tmp/$'caf\\xe9'")).exit_code).toBe(1);
});

test('the root of an area cannot be deleted or moved', async () => {
  const family = await berth.addFolder([[ann, 'write']]);
  for (const path of ['~', '/', family, 'user-memory']) {
    await expect(ann.tool('delete_file', { path, recursive: true })).rejects.toMatchObject(
      refusal('invalid_input', 'itself'),
    );
  }
  await expect(ann.tool('move_file', { from: family, to: 'mine' })).rejects.toMatchObject(
    refusal('invalid_input', 'itself'),
  );
});

test('on a full disk a write is refused, the old content stays, and Berth still starts and deletes', async () => {
  const disk = join(scratchFolder(), 'disk');
  mkdirSync(disk);
  await execa(...asRoot(['mount', '-t', 'tmpfs', '-o', `size=8m,uid=${process.getuid()}`, 'tmpfs', disk]));
  onTestFinished(() => execa(...asRoot(['umount', '--lazy', disk])));
  const env = { BERTH_DISK_RESERVE: 'none', BERTH_USER_DISK_LIMIT: 'none' };
  const daemon = await ownBerth({ dataDir: join(disk, 'data'), env }).start();
  const bob = await daemon.addUser();
  await bob.put('file', 'old');
  await bob.sh('mkdir /tmp/tree; head -c 1000 /dev/zero > /tmp/tree/a; head -c 9M /dev/zero > /tmp/tree/b');

  const full = refusal('disk_full', 'full');
  const content = 'x'.repeat(9 << 20);
  await expect(bob.put('file', content)).rejects.toMatchObject(full);
  await expect(bob.tool('write_file', { path: 'file', content })).rejects.toMatchObject(full);
  await expect(bob.tool('append_file', { path: 'file', content })).rejects.toMatchObject(full);
  await expect(bob.tool('move_file', { from: '/tmp/tree', to: 'tree' })).rejects.toMatchObject(full);
  expect(await bob.sh('cat file; test ! -e tree; ls /tmp/tree')).toBe('olda\nb');
  expect(readdirSync(join(bob.home, '../staging'))).toEqual([]);

  await bob.sh('touch crumb; cat /dev/zero > hog || true');
  await bob.tool('delete_file', { path: 'crumb' });
  await daemon.stop('SIGKILL');
  await execa('sh', ['-c', 'cat /dev/zero > filler'], { cwd: disk, reject: false });
  await daemon.start();
  await bob.tool('delete_file', { path: 'hog' });
  await bob.client.trash.empty();
  await bob.put('file', 'new');
  expect(await bob.get('file')).toBe('new');
});
