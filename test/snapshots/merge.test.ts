import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HostBackend } from '../../src/files/host/backend.ts';
import { merge } from '../../src/snapshots/members/merge.ts';
import { scratchFolder } from '../support/fixtures.ts';

test('other requests have their turn while a restore moves its files in', async () => {
  const owner = { uid: process.getuid(), gid: process.getgid() };
  const [home, staging] = [scratchFolder(), scratchFolder()];
  const area = { kind: 'mount', id: 'ann', at: '/root', source: home, writable: true };
  const [destination, staged] = [home, staging].map((root) => {
    mkdirSync(join(root, 'work'));
    return { area, backend: new HostBackend({ root, owner }), segments: ['work'], path: '/root/work' };
  });
  for (const name of 'abc') writeFileSync(join(staging, 'work', name), '');

  const seen: number[] = [];
  const files = {
    view: () => [area],
    hides: () => false,
    permit: () => undefined,
    async change(_, work) {
      await work();
      setImmediate(() => seen.push(readdirSync(join(home, 'work')).length));
    },
  };
  await merge({ files }, { origin: destination, destination }, staged, owner, []);
  await expect.poll(() => seen).toEqual([1, 2, 3]);
});
