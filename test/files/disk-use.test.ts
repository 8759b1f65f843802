import { randomBytes } from 'node:crypto';
import { linkSync, mkdirSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { LIMITS, MIB } from '../../src/core/limits.ts';
import { measure } from '../../src/files/host/disk-use.ts';
import { scratchFolder } from '../support/fixtures.ts';

test('a folder measures as du says, whatever its links, holes and names', async () => {
  const [root, outside] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(outside, 'large'), randomBytes(8 * MIB));
  symlinkSync(outside, join(root, 'folder-link'));
  symlinkSync(join(outside, 'large'), join(root, 'file-link'));
  mkdirSync(join(root, 'Città'));
  writeFileSync(join(root, 'Città/a'), randomBytes(MIB));
  linkSync(join(root, 'Città/a'), join(root, 'again'));
  writeFileSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.of(0xff)]), randomBytes(MIB));
  writeFileSync(join(root, 'hole'), '');
  truncateSync(join(root, 'hole'), 100 * MIB);

  const { bytes, complete } = await measure(root);
  const du = Number.parseInt((await execa('du', ['-sB1', root])).stdout, 10);
  // To du the links and the hole take nothing, on most file systems.
  const beyond = bytes - (du - statSync(root).blocks * 512);
  expect(complete).toBe(true);
  expect(beyond).toBeGreaterThanOrEqual(LIMITS.diskEntryBytes);
  expect(beyond).toBeLessThanOrEqual(4 * LIMITS.diskEntryBytes);
  expect(Math.round(bytes / MIB)).toBe(2);
});

test('a missing folder is empty, and one that is too deep is incomplete', async () => {
  const root = scratchFolder();
  expect(await measure(join(root, 'absent'))).toMatchObject({ bytes: 0, complete: true });
  mkdirSync(join(root, 'd/'.repeat(LIMITS.diskUseDepth + 1)), { recursive: true });
  expect((await measure(root)).complete).toBe(false);
});
