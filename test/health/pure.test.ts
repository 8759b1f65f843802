import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderUnit, renderVariable, type Unit } from '../../src/cli/service/unit.ts';
import { parseMountTable } from '../../src/core/mount-table.ts';
import { DockerError } from '../../src/engine/cli.ts';
import { judgeDataSpace } from '../../src/runtime/doctor/disk.ts';
import { fileSystemAt, judgeFileSystem } from '../../src/runtime/doctor/file-system.ts';
import { ok, runChecks } from '../../src/runtime/doctor/findings.ts';
import { judgeLimits, parseCgroup } from '../../src/runtime/doctor/limits.ts';
import '../support/seed.ts';

const MOUNTS = parseMountTable(`1 0 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
2 1 0:40 / /mnt/my\\040nas rw - autofs systemd-1 rw
3 2 0:41 / /mnt/my\\040nas rw shared:7 master:2 - nfs4 nas:/export rw,vers=4.2
4 3 8:17 / /mnt/my\\040nas/disk rw,noexec - xfs /dev/sdb1 ro
`);

test('a path is on the last and deepest mount that holds it', () => {
  const paths = ['/home', '/mnt/my nas', '/mnt/my nas2', '/mnt/my nas/berth', '/mnt/my nas/disk/berth'];
  expect(paths.map((path) => fileSystemAt(path, MOUNTS)?.type)).toEqual([
    'ext4',
    'nfs4',
    'ext4',
    'nfs4',
    'xfs',
  ]);
  expect(MOUNTS.at(-1).options).toEqual(['rw', 'noexec', 'ro']);
});

test.each([
  ['ok', 'ext4 xfs btrfs zfs f2fs'],
  ['warning', 'tmpfs overlay fuse fuse.mergerfs fuse.shfs'],
  ['failure', 'nfs nfs4 cifs smb3 fuse.sshfs fuse.rclone 9p vboxsf virtiofs vfat exfat fuseblk'],
])('%s: %s', (state, types) => {
  for (const type of types.split(' '))
    expect(judgeFileSystem('/d', { type, options: ['rw'] }).state, type).toBe(state);
});

test('a disk is judged by its bytes and its inodes', () => {
  const stateOf = (free_bytes: number, free_inodes: number | null) =>
    judgeDataSpace({ free_bytes, free_inodes, size_bytes: 1e12 }).state;
  expect([
    stateOf(6e9, null),
    stateOf(4e9, 1e6),
    stateOf(6e9, 5),
    stateOf(4e8, 1e6),
    stateOf(6e9, 0),
  ]).toEqual(['ok', 'warning', 'warning', 'failure', 'failure']);
});

test('both versions of cgroups are read, and held against what was asked for', () => {
  const asked = { memoryBytes: 2 ** 31, cpus: 1.5, pids: 1024 };
  const none = { memoryBytes: 0, cpus: 0, pids: 0 };
  expect(parseCgroup('memory.max:2147483648\ncpu.max:150000 100000\npids.max:1024')).toEqual(asked);
  expect(parseCgroup('memory.max:max\ncpu.max:max 100000\npids.max:max')).toEqual(none);
  expect(
    parseCgroup(
      'memory/memory.limit_in_bytes:9223372036854771712\ncpu/cpu.cfs_quota_us:-1\ncpu/cpu.cfs_period_us:100000',
    ),
  ).toEqual(none);
  expect(judgeLimits({ ...asked, memoryBytes: 2 ** 31 + 100 }, asked).state).toBe('ok');
  expect(judgeLimits(asked, { ...asked, pids: 2048 }).state).toBe('failure');
  const pi = { ...asked, memoryBytes: 0 };
  expect(judgeLimits(pi, pi)).toMatchObject({
    state: 'warning',
    detail: 'The kernel does not limit: memory.',
  });
});

test('a check that throws has failed, and hides no other', async () => {
  const broken = { name: 'a', fix: 'mend it.', run: () => Promise.reject(new Error('EIO')) };
  expect(
    await runChecks([broken, { name: 'b', run: () => undefined }, { name: 'c', run: () => ok('') }]),
  ).toEqual([
    { name: 'a', state: 'failure', detail: 'EIO', fix: 'mend it.' },
    { name: 'c', state: 'ok', detail: '' },
  ]);
});

const UNIT: Unit = {
  scope: 'system',
  account: 'ann',
  node: '/usr/bin/node',
  script: '/opt/berth/main.js',
  dataFolder: '/data',
  path: '/usr/bin',
  writable: [],
  startsDocker: true,
};

/** As systemd reads ExecStart: words, then specifiers, then variables. What it would expand becomes "?". */
function argumentsOf(unit: string): string[] {
  const line = /^ExecStart=(.*)$/m.exec(unit)?.[1] ?? '';
  return [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, word]) =>
    word
      .replace(/\\(.)/g, (_, next) => ('"\\'.includes(next) ? next : '?'))
      .replace(/%(.?)/g, (_, next) => (next === '%' ? '%' : '?'))
      .replace(/\$(.?)/g, (_, next) => (next === '$' ? '$' : '?')),
  );
}

test('any path reaches the daemon as it is', () => {
  const path = fc.string({ unit: fc.constantFrom(...'ahn à%$"\'\\;{}') }).map((name) => `/${name}`);
  fc.assert(
    fc.property(path, path, (node, dataFolder) => {
      const words = argumentsOf(renderUnit({ ...UNIT, node, dataFolder }));
      expect(words.slice(-5)).toEqual([node, UNIT.script, '--data-dir', dataFolder, 'serve']);
      expect(words[0]).not.toMatch(/["'\\$]/);
    }),
  );
  expect(() => renderUnit({ ...UNIT, dataFolder: '/a\nUser=root' })).toThrow('control characters');
  expect(renderVariable('A', 'a"b$c`d\\e%f')).toBe('A="a\\"b\\$c\\`d\\\\e%f"');
});

test('a user unit has nothing that only the system can give', () => {
  expect(renderUnit(UNIT)).toMatch(/^User=ann$[\s\S]*^ProtectSystem=full$[\s\S]*^WantedBy=multi-user/m);
  expect(renderUnit({ ...UNIT, scope: 'user' })).not.toMatch(
    /^(User=|Protect|ReadWrite|WantedBy=multi-user)/m,
  );
});

test.each(["\nSee 'docker run --help'.\n", "\n\nRun 'docker run --help' for more information\n"])(
  "the last line of an engine's refusal is its cause, and not %j",
  (hint) => {
    const cause = 'docker: Error response from daemon: operation not permitted';
    expect(new DockerError(['run'], cause + hint).message).toBe(`docker run: ${cause}`);
  },
);
