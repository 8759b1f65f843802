import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/core/load-settings.ts';
import { parseMountTable } from '../../src/core/mount-table.ts';
import { ownAddressOf } from '../../src/core/own-address.ts';
import { agentOwner } from '../../src/core/owner.ts';
import { commandOwnerOf } from '../../src/daemon/whereabouts.ts';
import { dockerEngine } from '../../src/engine/docker.ts';
import { helperFlags, mountFlag } from '../../src/engine/flags.ts';
import { HostPaths } from '../../src/engine/host-paths.ts';
import { parseInfo } from '../../src/engine/inspect.ts';
import { containerIdIn } from '../../src/engine/own-container.ts';
import { podmanEngine } from '../../src/engine/podman.ts';
import { parsePodmanFacts } from '../../src/engine/podman-info.ts';
import { withHostPaths } from '../../src/engine/translate.ts';
import { silentEngine } from '../../src/runtime/doctor/findings.ts';

const mount = (target: string, source: string, writable = true) => ({ source, target, writable });

test('the nearest mount decides, by whole names, and one in memory hides what is under it', () => {
  const paths = new HostPaths(
    [mount('/data', '/srv/berth/'), mount('/data/users', '/disk/u'), mount('/data/tmp', '')],
    '/data',
  );
  const asked = ['/data', '/data/a b', '/data/users/1', '/data/users2', '/data2', '/data/tmp/x'];
  expect(asked.map((path) => paths.toHost(path))).toEqual([
    '/srv/berth',
    '/srv/berth/a b',
    '/disk/u/1',
    '/srv/berth/users2',
    undefined,
    undefined,
  ]);
  expect(paths.toOwn('/srv/berth/users/1')).toBeUndefined();
});

test('a folder with two names is known by one, and the other is refused', () => {
  const paths = new HostPaths(
    [mount('/box', '/srv'), mount('/copy', '/srv/berth'), mount('/tv', '/srv/tv')],
    '/box/berth',
  );
  expect(paths.toOwn('/srv/berth/users')).toBe('/box/berth/users');
  expect(paths.obstacle('/box/tv', false)).toContain('also has it as /tv');
  expect(paths.obstacle('/tv', true)).toBeUndefined();
});

test('whatever the mounts, a name that is read back leads to the same folder of the host', () => {
  const path = fc
    .array(fc.constantFrom('a', 'ab', 'b c'), { maxLength: 3 })
    .map((names) => `/${names.join('/')}`);
  fc.assert(
    fc.property(fc.array(fc.tuple(path, path), { maxLength: 4 }), path, path, (pairs, data, own) => {
      const paths = new HostPaths(
        pairs.map(([target, source]) => mount(target, source)),
        data,
      );
      const onHost = paths.toHost(own);
      if (onHost) expect(paths.toHost(paths.toOwn(onHost))).toBe(onHost);
      expect(HostPaths.SAME.obstacle(own, true)).toBeUndefined();
    }),
  );
});

test("a host folder that is spelled like the daemon's own is not taken for it", async () => {
  const mounts = [mount('/root', '/data/home'), mount('/usr/local', '/srv/berth/local')];
  const engine = withHostPaths(
    { ...dockerEngine, list: async () => [{ mounts }] },
    new HostPaths([mount('/data', '/srv/berth')], '/data'),
  );
  const [container] = await engine.list({ key: 'a', value: 'b' });
  expect(container.mounts.map(({ source }) => source)).toEqual(['host:/data/home', '/data/local']);
});

test('a list of those who are awake stays one when its paths are translated', async () => {
  const list = async (_, only) => (only === 'awake' ? [] : [{ mounts: [], state: 'stopped' }]);
  const engine = withHostPaths({ ...dockerEngine, list }, HostPaths.SAME);
  expect(await engine.list({ key: 'a', value: 'b' }, 'awake')).toEqual([]);
});

test('host_paths takes pairs of absolute paths, with spaces', () => {
  const load = (text: string) =>
    loadSettings({ flags: {}, env: { BERTH_HOST_PATHS: text }, file: '/none' }).host_paths;
  expect(load('/data=/srv/my berth, /tv=/a=b')).toEqual([
    mount('/data', '/srv/my berth'),
    mount('/tv', '/a=b'),
  ]);
  for (const bad of ['/data', 'data=/srv', '/data=srv'])
    expect(() => load(bad)).toThrow('/var/lib/berth=/srv/berth');
});

const id = 'c0'.repeat(32);
test.each([
  [`/var/lib/docker/containers/${id}/hostname /etc/hostname`, id],
  [`/containers/overlay-containers/${id}/userdata/hostname /etc/hostname`, id],
  [`/ /var/lib/docker/containers/${id}/mounts/shm`, undefined],
  [`/var/lib/docker/containers/${id}/hostname /mnt/hostname`, undefined],
])('the mount %s names the container %s', (row, expected) => {
  const table = parseMountTable(`1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 8:1 ${row} rw - ext4 /dev/a rw\n`);
  expect(containerIdIn(table)).toBe(expected);
});

test("behind a bridge, the daemon does not offer its container's address as the box's", () => {
  const local = 'http://127.0.0.1:7420';
  expect(ownAddressOf('0.0.0.0', local, local, null)).toMatchObject({ url: null, possible_url: null });
});

test('commands run as root on a rootless engine alone, and what cannot work is refused', () => {
  expect(commandOwnerOf('rootless', false, 1000)).toEqual({ uid: 0, gid: 0 });
  expect(commandOwnerOf('rootless', true, 0)).toEqual(agentOwner());
  expect(commandOwnerOf('ordinary', false, 1000)).toEqual(agentOwner());
  expect(() => commandOwnerOf('rootless', false, 0)).toThrow('the account that runs the engine');
  expect(() => commandOwnerOf('remapped', false, 1000)).toThrow('userns-remap');
});

const inContainerd = (Address) => ({
  DockerRootDir: '/big',
  DriverStatus: [['driver-type', 'io.containerd.snapshotter.v1']],
  Containerd: { Address },
});
test.each([
  [{}, { podman: false, selinux: false }],
  [{ SecurityOptions: ['name=selinux'] }, { selinux: true }],
  [{ Plugins: { Log: ['k8s-file', 'none'] } }, { podman: true }],
  [{ DockerRootDir: '/big', Containerd: { Address: '/run/containerd/containerd.sock' } }, { folder: '/big' }],
  [inContainerd('/run/containerd/containerd.sock'), { folder: '/var/lib/containerd' }],
  [inContainerd('/var/run/docker/containerd/containerd.sock'), { folder: '/big' }],
  [inContainerd(undefined), { folder: undefined }],
])('an engine that says %j', (fields, expected) => {
  const info = { ServerVersion: '1', NCPU: 1, MemoryLimit: true, CpuCfsQuota: false, PidsLimit: true };
  expect(parseInfo(JSON.stringify({ ...info, ...fields }))).toMatchObject(expected);
});

test("Podman's own answer tells whether it is rootless, and which limits it can set", () => {
  const host = { cgroupControllers: ['memory', 'pids'], security: { rootless: true, selinuxEnabled: true } };
  expect(parsePodmanFacts(`HTTP/1.0 200 OK\r\nServer: Libpod\r\n\r\n${JSON.stringify({ host })}`)).toEqual({
    kind: 'rootless',
    selinux: true,
    enforces: { memory: true, cpus: false, pids: true },
  });
  expect(() => parsePodmanFacts('HTTP/1.0 404 Not Found\r\n\r\nNot Found')).toThrow('not answering');
});

test("Podman's stand-in for the docker command is named, with the fix", async () => {
  const finding = await Promise.resolve('{"host":{"buildahVersion":"1.28.2"}}')
    .then(parseInfo)
    .catch(silentEngine);
  expect(finding).toMatchObject({ fix: expect.stringContaining('podman-docker') });
});

test('only the folder that a helper names is relabelled, and with the shared label', () => {
  const flags = helperFlags({
    image: 'i',
    command: [],
    capabilities: [],
    mounts: [mount('/x', '/nas')],
    relabels: '/srv/berth',
  });
  expect(flags.filter((flag) => /:z$/i.test(flag))).toEqual(['--volume=/srv/berth:/relabelled:z']);
});

test('Podman is not trusted to change limits in place', async () => {
  const limits = { memoryBytes: 0, cpus: 1, pids: 0 };
  await expect(podmanEngine.update('a', limits)).rejects.toThrow('in place');
});

test('no field of a mount ends in white space', () => {
  expect(mountFlag(mount('/x', '/nas/My films '))).toContain('"source=/nas/My films /",');
  expect(mountFlag(mount('/x', '/nas/My films'))).toContain('"source=/nas/My films",');
});

test.each([
  'client version 1.41 is too old. Minimum supported API version is 1.44',
  'API version 1.41 is not supported by this client: the minimum supported API version is 1.44',
])('the fix for %j is another client', (said) => {
  expect(silentEngine(new Error(said)).fix).toContain("the engine's own version");
});
