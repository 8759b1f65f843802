import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { MIB } from '../../src/core/limits.ts';
import { bytesOf, formatSize, parseAllowance } from '../../src/core/sizes.ts';
import { spaceOf } from '../../src/disk/volume.ts';
import { make } from '../packages/support.ts';
import { asRoot } from '../support/docker.ts';
import { ownBerth, refusal, scratchFolder } from '../support/fixtures.ts';
import { endFromOutside } from '../support/outside.ts';

async function smallDisk(mib: number) {
  const disk = join(scratchFolder(), 'disk');
  mkdirSync(disk);
  await execa(
    ...asRoot(['mount', '-t', 'tmpfs', '-o', `size=${mib}m,uid=${process.getuid()}`, 'tmpfs', disk]),
  );
  onTestFinished(() => execa(...asRoot(['umount', '--lazy', disk])));
  return disk;
}

test('with no limit set, the reserve refuses writes and stops writers, and figures outlast a restart', async () => {
  const disk = await smallDisk(256);
  const env = { BERTH_DISK_RESERVE: '232m', BERTH_USER_DISK_LIMIT: 'none' };
  const berth = await ownBerth({ dataDir: join(disk, 'data'), env }).start();
  const bob = await berth.addUser();
  const full = refusal('disk_full', 'reserve of 232 MiB');

  await expect(bob.put('file', Buffer.alloc(30 * MIB))).rejects.toMatchObject(full);
  const { exit_code, notices } = await bob.run('while :; do head -c 1M /dev/zero; sleep 0.05; done > hog');
  expect([exit_code, notices]).toEqual([137, [expect.stringMatching(/Berth ended .*nearly full/)]]);
  expect(statfsSync(disk).bavail).toBeGreaterThan(0);
  expect((await berth.admin.disk.list()).box.low).toBe(true);
  await expect(bob.put('file', 'new')).rejects.toMatchObject(full);

  await bob.tool('delete_file', { path: 'hog' });
  await bob.put('file', Buffer.alloc(5 * MIB));
  expect((await bob.client.trash.list()).items).toEqual([]);

  // On a busy machine a look can give the last figures.
  const [since, look] = [Date.now(), async () => (await bob.client.runtime.disk()).user];
  await expect.poll(async () => Date.parse((await look()).measured_at)).toBeGreaterThan(since);
  const { used } = await look();
  await berth.stop();
  expect(berth.query('SELECT bytes FROM disk_use')).toEqual([{ bytes: used }]);
});

test('on a disk that is full to the last byte, what needs room says so, and no container is replaced', async () => {
  const disk = await smallDisk(32);
  const berth = await ownBerth({ dataDir: join(disk, 'data'), env: { BERTH_DISK_RESERVE: 'none' } }).start();
  const bob = await berth.addUser();
  const container = await bob.idleContainerId();
  const folder = await berth.addFolder([[bob, 'write']]);
  await make(bob, 'deb tool 1');
  const filler = join(disk, 'filler');
  expect(() => writeFileSync(filler, Buffer.alloc(32 * MIB))).toThrow('ENOSPC');

  await expect(bob.get('user-memory/note.md')).rejects.toMatchObject(refusal('disk_full'));
  const { exit_code, stderr } = await bob.run('sudo dpkg -i sources/apt/tool-1.deb || tool');
  expect([exit_code, stderr]).toEqual([127, expect.stringContaining('No space left on device')]);
  // A start of the daemon does this too, and an image that is there needs no room.
  for await (const _ of berth.admin.image.build());
  // After a start the folder must be attached again, which goes on record first.
  await endFromOutside(bob, 'kill', container);
  await expect(bob.containerId()).rejects.toMatchObject(refusal('disk_full'));

  rmSync(filler);
  await bob.sh(`test -w ${folder}`);
  expect(await bob.containerId()).toBe(container);
});

test('the reserve fits the disk, and is reached by inodes too', () => {
  const disk = (mib: number, more = {}) =>
    spaceOf({ bsize: MIB, blocks: mib, bavail: mib / 2, files: 1e6, ffree: 9e5, ...more }, undefined);
  expect(disk(1e6)).toMatchObject({ reserve: 2048 * MIB, low: false });
  expect(disk(1000)).toMatchObject({ reserve: 50 * MIB, spare: 450 * MIB });
  expect(disk(1000, { ffree: 4e4 }).low).toBe(true);
  expect(disk(1000, { files: 0, ffree: 0 }).low).toBe(false);
  expect(disk(0).low).toBe(false);
});

test('a size that Berth prints can be typed back as a limit', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1024, max: 2 ** 46 }), (bytes) => {
      const typed = bytesOf(parseAllowance(formatSize(bytes)), 0);
      expect(Math.abs(typed - bytes) / bytes).toBeLessThan(0.05);
    }),
  );
});
