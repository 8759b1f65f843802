import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { packagePath } from '../../src/core/package.ts';
import { dockerEngine } from '../../src/engine/docker.ts';
import { mountFlag } from '../../src/engine/flags.ts';
import { withSharedLabel } from '../../src/engine/selinux.ts';
import { installGuest } from '../../src/runtime/guest.ts';
import type { Berth, Launch } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { ownBerth, refusal, scratchFolder } from '../support/fixtures.ts';
import { nodeLibraries } from '../support/node-libraries.ts';
import { baseImageTag } from './base-image.ts';

const DATA = '/var/lib/berth';
const image = baseImageTag();
const socket = (await docker('context', 'inspect', '--format={{.Endpoints.docker.Host}}')).replace(
  'unix://',
  '',
);
const client = (await execa('sh', ['-c', 'command -v docker'])).stdout;

const bind = (source: string, target: string, writable = false) => mountFlag({ source, target, writable });

const nodeParts = [
  ...(await nodeLibraries()).map(({ name, file }) => bind(file, `/opt/node/${name}`)),
  // Debian keeps some of Node's own modules here.
  ...['/usr/share/nodejs'].filter(existsSync).map((folder) => bind(folder, folder)),
  '--env=LD_LIBRARY_PATH=/opt/node',
];

/** This checkout and this machine's node and docker, in a container: the Dockerfile takes minutes to build. */
function containedBerth(mounts: (berth: Berth) => string[]): { berth: Berth; name: string } {
  const launch: Launch = {};
  const berth = ownBerth(launch);
  const name = basename(berth.scratch);
  const modules = realpathSync(packagePath('node_modules'));
  const flags = [
    ...['--rm', '--init', `--name=${name}`, '--network=host', '--workdir=/'],
    ...[`--user=${process.getuid()}:${process.getgid()}`, `--group-add=${statSync(socket).gid}`],
    ...['PORT', 'IMAGE_VARIANT', 'BOOTSTRAP_KEY'].map((variable) => `--env=BERTH_${variable}`),
    ...[`--env=BERTH_DATA_DIR=${DATA}`, '--env=HOME=/tmp', '--env=NODE_EXTRA_CA_CERTS='],
    ...['dist', 'runtime-image', 'agents', 'skills', 'package.json'].map((each) =>
      bind(packagePath(each), `/app/${each}`),
    ),
    bind(modules, '/app/node_modules'),
    bind(process.execPath, '/usr/bin/node'),
    ...nodeParts,
    bind(client, '/usr/bin/docker'),
    bind(socket, '/var/run/docker.sock', true),
    ...mounts(berth),
  ];
  launch.program = ['docker', ['run', ...flags, image, '/usr/bin/node', '/app/dist/cli/main.js']];
  onTestFinished(async () => void (await execa('docker', ['rm', '--force', name], { reject: false })));
  return { berth, name };
}

function folderIn(berth: Berth, name: string): string {
  mkdirSync(join(berth.scratch, name), { recursive: true });
  return join(berth.scratch, name);
}

test('with its data on a bind mount: files, a live share, a linked directory, the CLI and a clean stop', async () => {
  const { berth, name } = containedBerth((each) => [
    bind(folderIn(each, 'data'), DATA, true),
    bind(folderIn(each, 'my photos'), '/media/photos'),
    bind(each.scratch, '/box'),
  ]);
  writeFileSync(join(berth.scratch, 'my photos/a.txt'), 'linked');
  await berth.start();
  const ann = await berth.addUser();
  await ann.put('note.txt', 'from the API\n');
  expect(await ann.sh('cat note.txt; echo more >> note.txt')).toBe('from the API');
  expect(readFileSync(join(ann.home, 'note.txt'), 'utf8')).toBe('from the API\nmore\n');

  const key = readFileSync(join(berth.dataDir, 'cli.key'), 'utf8').trim();
  const link = (host_path: string, writable = false) =>
    createClient({ url: berth.url, key }).folders.link({ name: 'Photos', host_path, writable });
  await expect(link('/mnt')).rejects.toMatchObject(refusal('invalid_input', 'on no bind mount'));
  await expect(link('/box/data/users')).rejects.toMatchObject(
    refusal('invalid_input', 'overlaps the data folder'),
  );
  await expect(link('/media/photos', true)).rejects.toMatchObject(refusal('invalid_input', 'read-only'));
  const before = await ann.containerId();
  const job = await ann.startJob();
  await link('/media/photos');
  await berth.admin.folders.setMember('Photos', ann.name, 'read');
  expect(await ann.client.runtime.ensure()).toMatchObject({ container_id: before });
  expect(await ann.sh('cat shared/Photos/a.txt')).toBe('linked');
  expect(await job.isRunning()).toBe(true);
  expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused', reasons: [] });

  expect(berth.output).toContain(`docker exec ${name} berth user add`);
  expect(await docker('exec', name, '/usr/bin/node', '/app/dist/cli/main.js', 'user', 'list')).toContain(
    ann.name,
  );
  expect(await berth.stop()).toBe(0);
  expect(await docker('inspect', '--format={{.State.Running}}', before)).toBe('false');
});

test('with its data on a named volume, a file written through the API shows in the shell', async () => {
  const volume = await docker('volume', 'create');
  onTestFinished(async () => void (await docker('volume', 'rm', volume)));
  const owner = `${process.getuid()}:${process.getgid()}`;
  // A volume with something in it keeps its owner.
  if (process.getuid() !== 0)
    await docker('run', '--rm', `--volume=${volume}:/v`, image, 'sh', '-c', `touch /v/x; chown ${owner} /v`);
  const { berth } = containedBerth(() => [`--volume=${volume}:${DATA}`]);
  await berth.start();
  const ann = await berth.addUser();
  const { container } = await ann.client.runtime.ensure();
  berth.installation = () => container.split('-')[1];

  await ann.put('note.txt', 'from the API');
  expect(await ann.sh('cat note.txt; echo from the shell > reply.txt')).toBe('from the API');
  expect(await ann.get('reply.txt')).toBe('from the shell\n');
  const snapshot = await ann.client.snapshots.take();
  expect(JSON.stringify(await ann.client.snapshots.files(snapshot.id))).toContain('note.txt');
  expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused', reasons: [] });
});

test('with its data on no mount of the host, it refuses to start and names the fix', async () => {
  const { berth } = containedBerth(() => [`--tmpfs=${DATA}:uid=${process.getuid()},mode=700`]);
  await expect(berth.start()).rejects.toThrow(
    /on no bind mount or volume.*\n.*--volume berth-data:\/var\/lib\/berth/,
  );
});

test('for SELinux, the data folder alone is relabelled, once, and only if a container is kept out', async () => {
  const folder = scratchFolder();
  const relabelled: unknown[] = [];
  // This kernel has no SELinux. Until the relabelling, a read-only mount stands in for its refusal.
  const confining = {
    ...dockerEngine,
    runHelper(helper) {
      if (helper.relabels) relabelled.push(helper.relabels);
      const mounts = helper.mounts.map((mount) => ({ ...mount, writable: relabelled.length > 0 }));
      return dockerEngine.runHelper({ ...helper, mounts });
    },
  };
  const mounts = [{ source: scratchFolder(), target: '/linked', writable: false }];
  const helper = { image, capabilities: [], mounts, command: ['echo', 'ran'] };
  for (const _start of [1, 2]) expect(await withSharedLabel(confining, folder).runHelper(helper)).toBe('ran');
  expect(relabelled).toEqual([folder]);
});

test('the guest starts as a root with no capabilities, as it does when sealed on a rootless engine', async () => {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const config = installGuest(folder, { uid: 0, gid: 0 }).at(-1);
  const script = 'import agent\nagent.drop_groups()\nwith agent.AsAgent(): print("ran")';
  const command = ['env', 'PYTHONPATH=/guest', 'python3', '-c', script, config];
  const mounts = [{ source: folder, target: '/guest', writable: false }];
  expect(await dockerEngine.runHelper({ image, capabilities: [], mounts, command })).toBe('ran');
});
