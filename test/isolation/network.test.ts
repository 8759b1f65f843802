import { afterAll, beforeAll, expect, test } from 'vitest';
import { Berth } from '../support/berth.ts';
import { refusal } from '../support/fixtures.ts';
import { SecondEngine } from '../support/second-engine.ts';
import { buildNeighbourhood, PLACES } from './neighbourhood.ts';
import { addConfined, putGroup } from './support.ts';

const engine = new SecondEngine({ dns: PLACES.nas });
const berth = new Berth({ env: { DOCKER_HOST: engine.host } });
const { host, hostPublic, nas, behindRouter, internet } = PLACES;
let image: string;
let dismantle: () => Promise<void>;

const nft = async (script: string) =>
  (await engine.docker('run', '--rm', '--network=host', '--cap-add=NET_ADMIN', image, 'nft', script)).stdout;

/** Those of the places that answer. */
async function reached(member, places: string[]): Promise<string[]> {
  const tries = places.map(
    (place) => `curl -sf --noproxy '*' -m 6 -o /dev/null http://${place}/ && echo ${place} &`,
  );
  const answered = (await member.sh(`${tries.join('\n')} wait`)).split('\n');
  return places.filter((place) => answered.includes(place));
}

beforeAll(async () => {
  const onFirstEngine = await new Berth().start();
  ({ image } = await onFirstEngine.admin.image.status());
  await onFirstEngine.destroy();
  await engine.start();
  dismantle = await buildNeighbourhood(engine.name);
  await engine.load(image);
  await berth.start();
});

afterAll(async () => {
  await berth.destroy();
  await dismantle?.();
  await engine.destroy();
});

test('internet reaches the internet alone, from the first command on; full reaches all, and none nothing', async () => {
  await engine.docker(
    'run',
    '--detach',
    '--name=service',
    '--init',
    '-p=8090:80',
    image,
    'python3',
    '-m',
    'http.server',
    '80',
  );
  const ann = await berth.addUser();
  const open = [`${internet}:8080`, 'site.example:8080'];
  const all = [
    ...new Set([...Object.values(PLACES).map((place) => `${place}:8080`), ...open]),
    `${hostPublic}:8090`,
  ];
  expect(await reached(ann, all)).toEqual(open);
  expect((await ann.client.runtime.status()).network).toEqual({
    mode: 'internet',
    enforced: true,
    problem: null,
  });

  const free = await addConfined(berth, 'free', { network: 'full' });
  await expect.poll(() => reached(free, all)).toEqual(all);
  const cut = await addConfined(berth, 'cut', { network: 'none' });
  expect(await reached(cut, all)).toEqual([]);
  expect(await cut.run('ls /sys/class/net; sudo id -u')).toMatchObject({ stdout: 'lo\n0\n', stderr: '' });
  await engine.docker('rm', '--force', 'service');
});

test("the host is closed on the bridge's own address, and root has no IPv6 and no raw socket", async () => {
  const ann = await berth.addUser();
  const gateway = (await ann.sh('hostname -i')).replace(/\d+$/, '1');
  expect(await reached(ann, [`${gateway}:8080`])).toEqual([]);
  expect(await ann.sh('grep -c eth0 /proc/net/if_inet6 || true')).toBe('0');
  expect(
    (await ann.run("sudo python3 -c 'import socket as s; s.socket(s.AF_PACKET, s.SOCK_RAW)'")).stderr,
  ).toContain('not permitted');
  expect((await ann.run('sudo nft flush ruleset')).stderr).toContain('not permitted');
});

test("an allow-list opens what it names, for its own group, and never another member's container", async () => {
  const ann = await berth.addUser();
  await ann.sh('python3 -m http.server 8080 >/dev/null 2>&1 &');
  const hers = `${await ann.sh('hostname -i')}:8080`;
  await expect.poll(() => reached(ann, [hers])).toEqual([hers]);

  const network_allow = [`${nas}:8080`, '10.9.0.0/16', `${host}:8081`, '172.16.0.0/12', '[fd00::1]:80'];
  const listed = await addConfined(berth, 'listed', { network_allow });
  const allowed = [`${nas}:8080`, `${behindRouter}:8080`, `${behindRouter}:8081`, `${host}:8081`];
  expect(await reached(listed, [...allowed, `${nas}:8081`, `${host}:8080`, hers])).toEqual(allowed);
  expect(await reached(ann, allowed)).toEqual([]);
});

test('a shorter list ends open connections before the reply, and a longer one waits for the job', async () => {
  const dan = await addConfined(berth, 'dan', { network_allow: [nas] });
  await dan.sh(`curl -sN --noproxy '*' http://${nas}:8080/endless > got 2>&1 &`);
  await expect.poll(() => dan.get('got')).toContain('.');
  const before = await dan.containerId();
  expect((await putGroup(berth, 'dan', { network_allow: [`${nas}:8081`] })).pending).toEqual([]);
  expect((await engine.docker('ps', '--all', '--no-trunc')).stdout).not.toContain(before);
  expect((await dan.run('true')).notices.join()).toContain('allow-list changed');
  expect(await reached(dan, [`${nas}:8080`, `${nas}:8081`])).toEqual([`${nas}:8081`]);

  const job = await dan.startJob();
  expect((await putGroup(berth, 'dan', { network: 'full' })).pending).toMatchObject([{ user: 'dan' }]);
  expect(await job.isRunning()).toBe(true);
  expect(await dan.client.runtime.status()).toMatchObject({
    network: { mode: 'internet' },
    pending: [{ reason: 'network changed from internet to full' }],
  });
  await dan.sh('pkill -x sleep');
  await expect.poll(() => reached(dan, [`${nas}:8080`])).toHaveLength(1);
});

test('the rules return after a reboot, and a tightening that met a silent engine holds', async () => {
  const [ann, eve] = await Promise.all([berth.addUser(), addConfined(berth, 'eve', { network: 'full' })]);
  await Promise.all([ann.sh('true'), eve.sh('true')]);
  await nft(`delete table inet berth_${berth.installation()}`);
  const places = [`${nas}:8080`, `${internet}:8080`];
  expect(await reached(ann, places)).toEqual(places);

  await engine.stop();
  expect((await putGroup(berth, 'eve', {})).pending).toEqual([
    { user: 'eve', reason: expect.stringContaining('not answering') },
  ]);
  await expect(eve.run('true')).rejects.toMatchObject(refusal('engine_unavailable'));
  await engine.start();
  for (const member of [ann, eve]) expect(await reached(member, places)).toEqual([`${internet}:8080`]);
});

test('the table and the networks go with the last user, and other tables stay', async () => {
  await nft('add table inet theirs');
  for (const { username } of (await berth.admin.users.list()).users) await berth.admin.users.delete(username);
  expect((await engine.docker('network', 'ls')).stdout).not.toContain('berth');
  expect(await nft('list tables inet')).toBe('table inet theirs');
});
