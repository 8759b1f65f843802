import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { agentOwner } from '../../src/core/owner.ts';
import { podmanEngine } from '../../src/engine/podman.ts';
import { SITE_REPOSITORY } from '../../src/runtime/image/recipe.ts';
import { buildNeighbourhood, PLACES } from '../isolation/neighbourhood.ts';
import { addConfined, putGroup } from '../isolation/support.ts';
import { Berth, type Member } from '../support/berth.ts';
import { baseImageTag } from './base-image.ts';
import { PodmanService } from './podman-service.ts';

const podman = new PodmanService();
const berth = new Berth({ env: { DOCKER_HOST: podman.host, BERTH_CONTAINER_PIDS: '300' } });
const image = baseImageTag();
let dismantle: () => Promise<void>;
let ann: Member;
let bob: Member;

async function reaches(member: Member, place: string): Promise<boolean> {
  return (await member.run(`curl -sf --noproxy '*' -m 2 -o /dev/null http://${place}:8080/`)).exit_code === 0;
}

beforeAll(async () => {
  await podman.start();
  [dismantle] = await Promise.all([
    buildNeighbourhood(podman.name, { resolverOnHost: false }),
    podman.load(image),
  ]);
  await berth.start();
  ann = await berth.addUser();
  bob = await addConfined(berth, 'bob', {});
});

afterAll(async () => {
  await berth.destroy(process.env.LEFTOVER_TABLES);
  await dismantle?.();
  await podman.destroy();
});

test('a computer has its files, sudo and its limits, and a second reconcile changes nothing', async () => {
  await ann.put('note.txt', 'from the API\n');
  expect(await ann.run('cat note.txt; id -u; sudo id -u; echo more >> note.txt')).toMatchObject({
    stdout: `from the API\n${agentOwner().uid}\n0\n`,
    stderr: '',
  });
  expect(await ann.get('note.txt')).toBe('from the API\nmore\n');
  const limits =
    'cd /sys/fs/cgroup; cat pids.max memory.max || cat pids/pids.max memory/memory.limit_in_bytes';
  expect(await ann.sh(limits)).toBe(`300\n${2 * 1024 ** 3}`);
  expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused', reasons: [] });
  expect((await ann.client.runtime.status()).pending).toEqual([]);
  const snapshot = await ann.client.snapshots.take();
  expect(JSON.stringify(await ann.client.snapshots.files(snapshot.id))).toContain('note.txt');
});

test('a computer reaches the internet and its resolver, and not the host, its network or another computer', async () => {
  const { host, nas, internet } = PLACES;
  const tried = await Promise.all([internet, host, nas].map((place) => reaches(ann, place)));
  expect(tried).toEqual([true, false, false]);
  await bob.client.runtime.ensure();
  const { container, network } = await bob.client.runtime.status();
  expect(network).toMatchObject({ mode: 'internet', enforced: true });

  // Only Podman's own resolver, on the host, knows this name.
  const [address] = (await bob.sh(`getent ahostsv4 ${container}.dns.podman`)).split(' ');
  await bob.sh('python3 -m http.server 8080 >/dev/null 2>&1 &');
  await expect.poll(() => reaches(bob, address)).toBe(true);
  expect(await reaches(ann, address)).toBe(false);
});

test('a share is attached live whatever its name, and its loss ends the container', async () => {
  const job = await ann.startJob();
  const share = async (name: string) => {
    await berth.admin.folders.create(name);
    await berth.admin.folders.setMember(name, ann.name, 'read');
  };
  for (const name of ['Mum, "Dad"', 'Odd: a,b']) await share(name);
  await ann.client.runtime.ensure();
  const mounted = 'cd shared; for name in */; do mountpoint -q "$name" && echo "$name"; done; true';
  expect(await ann.sh(mounted)).toBe('Mum, "Dad"/');
  expect((await ann.run('sudo touch shared/Mum*')).stderr).toContain('Read-only');
  expect(await job.isRunning()).toBe(true);
  expect(berth.logged('a folder is left out of the shell')).toMatchObject([
    { path: '/root/shared/Odd: a,b' },
  ]);

  await berth.admin.folders.setMember('Mum, "Dad"', ann.name, 'write');
  const before = await ann.containerId();
  expect(await berth.admin.folders.setMember('Mum, "Dad"', ann.name, 'read')).toMatchObject({ pending: [] });
  await expect(podman.docker('container', 'inspect', before)).rejects.toThrow(/no such/i);
  expect((await ann.run('touch shared/Mum*')).stderr).toContain('Read-only');
  expect((await ann.client.runtime.ensure()).action).toBe('reused');
});

test('a sealed computer has no sudo, network or writable root, and its network goes', async () => {
  await putGroup(berth, 'bob', { profile: 'sealed' });
  const script =
    'cp /bin/true /tmp/t; /tmp/t; echo $?; sudo -n true; echo $?; touch /run/x; echo $?; ls /sys/class/net';
  expect((await bob.run(script)).stdout).toBe('126\n1\n0\nlo\n');
  expect(await bob.sh("grep ' / ' /proc/mounts")).toMatch(/ ro,/);
  expect((await bob.client.runtime.ensure()).action).toBe('reused');
  expect((await podman.docker('network', 'ls')).stdout).not.toContain(bob.id);
});

test('sleep, disk use and pruning get true answers', async () => {
  await ann.sh('head -c 3M /dev/zero > /tmp/big');
  expect((await ann.client.runtime.disk()).user.parts.container).toBeGreaterThan(3 * 1024 ** 2);
  await bob.client.runtime.ensure();
  expect((await berth.admin.computers.list()).computers).toMatchObject(
    [ann, bob].map(() => ({ state: 'running', image_current: true })),
  );

  vi.stubEnv('DOCKER_HOST', podman.host);
  onTestFinished(() => void vi.unstubAllEnvs());
  const label = { key: 'made', value: 'here' };
  await podman.docker('create', '--label=made=here', image, 'true');
  expect(await podmanEngine.list(label, 'awake')).toEqual([]);
  expect(await podmanEngine.outline(label, 'made')).toMatchObject([{ state: 'stopped', image }]);
  const own = await podmanEngine.layers(image);
  expect(own).toEqual([expect.arrayContaining([expect.stringMatching(/^sha256:/)])]);
  expect(await podmanEngine.layers(SITE_REPOSITORY)).toEqual(own);
  expect(await podmanEngine.isImageUsed(image)).toBe(true);
  expect(await podmanEngine.removeImage(image)).toBe(false);
});

test("a helper's failure is a failure, and no helper is left behind", async () => {
  vi.stubEnv('DOCKER_HOST', podman.host);
  const failing = podmanEngine
    .runHelper({ image, capabilities: [], mounts: [], command: ['sh', '-c', 'echo no >&2; exit 3'] })
    .finally(() => vi.unstubAllEnvs());
  await expect(failing).rejects.toThrow('docker run: no');
  await expect.poll(async () => (await podman.docker('ps', '--all')).stdout).not.toContain('berth-helper');
});
