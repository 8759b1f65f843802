import { chmodSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { asRoot } from '../support/docker.ts';
import { refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const link = (...args) => berth.cli(['folder', 'link', ...args]);

function photoDisk() {
  const disk = join(scratchFolder(), 'disk');
  mkdirSync(disk);
  chmodSync(disk, 0o777);
  writeFileSync(join(disk, 'photo'), 'pixels');
  return disk;
}

const marks = (disk) =>
  ['.', ...readdirSync(disk)]
    .map((name) => statSync(join(disk, name)))
    .map(({ uid, gid, mode, ctimeMs }) => [uid, gid, mode, ctimeMs]);

test('a linked directory is read-only by default, and is left exactly as it was', async () => {
  const [ann, disk] = [await berth.addUser(), photoDisk()];
  const before = marks(disk);
  expect((await link('photos', disk)).exitCode).toBe(0);
  await expect(berth.admin.folders.setMember('photos', ann.name, 'write')).rejects.toMatchObject(
    refusal('read_only', '--writable'),
  );
  await berth.admin.folders.setMember('photos', ann.name, 'read');

  expect([await ann.get('shared/photos/photo'), await ann.sh('cat shared/photos/photo')]).toEqual([
    'pixels',
    'pixels',
  ]);
  expect((await ann.run('sudo touch shared/photos/new')).stderr).toContain('Read-only');
  expect(JSON.stringify(await ann.client.folders.list())).not.toContain(disk);
  await berth.admin.folders.delete('photos');
  expect(marks(disk)).toEqual(before);
});

test('a writable one takes writes, and has its trash outside it', async () => {
  const [ann, disk] = [await berth.addUser(), photoDisk()];
  await link('nas', disk, '--writable');
  await berth.admin.folders.setMember('nas', ann.name, 'write');
  await ann.put('shared/nas/new', 'text');
  const { trash_id } = await ann.tool('delete_file', { path: 'shared/nas/photo' });
  expect(readdirSync(disk)).toEqual(['new']);
  expect(statSync(join(disk, 'new')).uid).toBe(statSync(disk).uid);
  await ann.client.trash.restore({ path: 'shared/nas', id: trash_id });
  expect(await ann.sh('cat shared/nas/photo')).toBe('pixels');
  await berth.admin.folders.delete('nas');
});

test('a computer starts while the disk is missing, and gets it when it is back', async () => {
  const [ann, disk] = [await berth.addUser(), photoDisk()];
  await link('usb', disk);
  await berth.admin.folders.setMember('usb', ann.name, 'read');
  renameSync(disk, `${disk}.away`);
  await ann.client.runtime.recreate();
  expect(await ann.sh('ls shared')).toBe('README.md');
  await expect(ann.get('shared/usb/photo')).rejects.toMatchObject(refusal('not_found', 'not connected'));
  const grep = (path) => ann.tool('grep_files', { pattern: 'pixels', path });
  expect((await grep('~')).notices).toEqual([expect.stringMatching(/not connected: "shared\/usb"/)]);

  renameSync(`${disk}.away`, disk);
  for (const path of ['~', 'shared/usb'])
    expect(await grep(path)).toMatchObject({ matches: [{ path: 'shared/usb/photo' }], notices: [] });
  await ann.client.runtime.ensure();
  expect(await ann.sh('cat shared/usb/photo')).toBe('pixels');

  // Another directory in the same place, while the container still holds the first.
  renameSync(disk, `${disk}.away`);
  renameSync(photoDisk(), disk);
  renameSync(join(disk, 'photo'), join(disk, 'other'));
  expect((await grep('~')).matches).toMatchObject([{ path: 'shared/usb/other' }]);
  await berth.admin.folders.delete('usb');
});

test('a disk that is mounted inside a read-only one later is never writable', async () => {
  const [ann, disk] = [await berth.addUser(), photoDisk()];
  const inner = join(disk, 'usb stick');
  mkdirSync(inner);
  await link('media', disk);
  await berth.admin.folders.setMember('media', ann.name, 'read');
  await execa(...asRoot(['mount', '-t', 'tmpfs', 'tmpfs', inner]));
  try {
    await ann.client.runtime.recreate();
    await ann.run('sudo touch "shared/media/usb stick/new"');
    expect(readdirSync(inner)).toEqual([]);
    expect(berth.logged('a folder is left out of the shell')[0].reason).toContain(inner);
    expect(await ann.get('shared/media/photo')).toBe('pixels');
  } finally {
    await execa(...asRoot(['umount', inner]));
  }
  await ann.client.runtime.ensure();
  expect(await ann.sh('cat shared/media/photo')).toBe('pixels');
  await berth.admin.folders.delete('media');
});

test('what overlaps the data folder is refused under any name', async () => {
  const alias = join(scratchFolder(), 'alias');
  symlinkSync(berth.dataDir, alias);
  for (const directory of [berth.dataDir, berth.scratch, join(berth.dataDir, 'shipped'), alias]) {
    expect(await link('data', directory)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('overlaps the data folder'),
    });
  }
  expect((await link('data', '/')).stderr).toContain('cannot be linked');
  expect((await link('data', join(alias, 'nothing'))).stderr).toContain('not a directory');
});

test("even a key with every scope cannot link, unless it is the box's own", async () => {
  await expect(berth.admin.folders.link({ name: 'remote', host_path: photoDisk() })).rejects.toMatchObject(
    refusal('forbidden', 'on the box'),
  );
});
