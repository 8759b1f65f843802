import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { addConfined, calling } from '../isolation/support.ts';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ env: { BERTH_IDLE_SECONDS: '1' } });
let ann: Member;
let bob: Member;
beforeAll(async () => {
  [ann, bob] = await Promise.all([berth.addUser('ann'), berth.addUser('bob')]);
});

/** From the moment that it is decided, while the container is still on its way down. */
const power = ({ id }: Member) =>
  berth.query<{ power: string }>(`SELECT power FROM computers WHERE id = '${id}'`)[0]?.power;
const logs = (message: string, { name }: Member) =>
  berth.logged(message).filter(({ computer }) => computer === name).length;
const containerOf = ({ id }: Member) => `berth-${berth.installation()}-${id}`;

/** Resolves once the container has stopped for a sleep that came after `work`. */
async function sleepsAfter<T>(member: Member, work: () => Promise<T>, meanwhile?: () => Promise<unknown>) {
  const result = await work();
  await expect.poll(() => Promise.resolve(meanwhile?.()).then(() => power(member))).toBe('asleep');
  await expect.poll(async () => (await member.client.runtime.status()).state).toBe('stopped');
  return result;
}

test('a job or a terminal keeps a computer awake; pages that poll neither do that nor wake it', async () => {
  await bob.startJob();
  await ann.put('note', 'text');
  const { runtime, previews, terminals } = ann.client;
  const poll = () =>
    Promise.all([
      previews.ports(),
      runtime.usage(),
      runtime.processes(),
      ann.list('~'),
      ann.tool('read_file', { path: 'note' }),
    ]);
  await sleepsAfter(ann, () => ann.sh('true'), poll);
  const starts = logs('container started', ann);
  await poll();
  await ann.tool('write_file', { path: 'other', content: 'text' });
  await ann.tool('process', { action: 'list' });
  const proxied = await berth.fetch('GET', '/open-terminal/proxy/8000/', {
    headers: { 'x-berth-user': 'ann' },
  });
  expect(await proxied.text()).toContain('asleep');
  expect((await berth.admin.computers.list()).computers).toMatchObject([
    { user: 'ann', state: 'stopped', asleep: true, image_current: true },
    { user: 'bob', state: 'running', asleep: false },
  ]);
  expect(logs('container started', ann)).toBe(starts);

  await terminals.create();
  await sleepsAfter(bob, () => bob.sh('pkill -x sleep'));
  expect(power(ann)).toBe('awake');
  await terminals.close((await terminals.list()).terminals[0].id);
});

test('a command that meets a computer on its way down runs once, with no notice; results outlast two sleeps', async () => {
  const jobs = [];
  for (const word of ['one', 'two']) {
    const started = await ann.run(`read; echo ${word}-result; exit 3`, { background: true });
    // Through the raw route, which leaves the output unread.
    await berth.fetch('POST', `/v1/exec/${started.process_id}/stdin`, {
      body: '\n',
      headers: { 'x-berth-user': 'ann' },
    });
    jobs.push(started.process_id);
    await expect.poll(() => power(ann), { interval: 5 }).toBe('asleep');
    const results = await Promise.all([1, 2].map(() => ann.run('echo x >> /tmp/count')));
    expect(results).toMatchObject([1, 2].map(() => ({ exit_code: 0, notices: [] })));
  }
  expect(await sleepsAfter(ann, () => ann.sh('wc -l < /tmp/count'))).toBe('4');
  expect(berth.logged('channel broke')).toEqual([]);

  expect(JSON.stringify(berth.query('SELECT * FROM saved_results'))).toMatch(/^(?!.*-result).*aes-gcm/);
  expect((await ann.tool('process', { action: 'list' })).processes).toHaveLength(2);
  const wait = (process_id) => ann.tool('process', { action: 'wait', process_id });
  expect(await wait(jobs[0])).toMatchObject({ exit_code: 3, stdout: 'one-result\n' });
  expect(await wait(jobs[1])).toMatchObject({ exit_code: 3, stdout: 'two-result\n' });
  expect(await wait(jobs[1])).toMatchObject({ exit_code: 3, stdout: '' });
  expect(power(ann)).toBe('asleep');
});

test('a grant and a revocation wake nobody, and hold at the next wake', async () => {
  const folder = await berth.addFolder([[ann, 'write']]);
  expect(await ann.client.runtime.status()).toMatchObject({ state: 'stopped', asleep: true });
  await ann.client.runtime.recreate();
  await sleepsAfter(ann, () => ann.sh(`touch ${folder}/file`));
  await berth.admin.folders.setMember(folder.split('/')[1], 'ann', null);
  expect(await ann.client.runtime.status()).toMatchObject({ state: 'absent', asleep: true });
  expect(await ann.run('ls shared')).toMatchObject({
    stdout: 'README.md\n',
    notices: [expect.stringMatching(/access to .* ended.*\/tmp too, was reset/)],
  });
});

test('a sealed computer is told that its /tmp went, and a sandbox sleeps only while it holds no data', async () => {
  const kid = await addConfined(berth, 'kid', { profile: 'sealed' });
  const boxed = calling(kid, { sandbox: 'on', conversation: 'one' });
  await boxed.sh('echo kept > work');
  await sleepsAfter(kid, () => kid.sh('echo lost > /tmp/work'));
  expect(await kid.run('ls /tmp')).toMatchObject({
    stdout: '',
    notices: [expect.stringContaining('was emptied')],
  });
  expect(await boxed.sh('cat work; rm work')).toBe('kept');
  await expect.poll(() => logs('computer asleep', { name: 'kid (sandbox)' })).toBeGreaterThan(0);
  await berth.admin.users.delete('kid');
});

test('a member may stay always awake', async () => {
  expect(await berth.cli(['computer', 'always-awake', 'on', '--user', 'bob'])).toMatchObject({ exitCode: 0 });
  await sleepsAfter(ann, () => ann.sh('true'));
  expect(await bob.client.runtime.status()).toMatchObject({ state: 'running', always_awake: true });
  await expect(bob.client.runtime.update({ always_awake: 'yes' })).rejects.toMatchObject(
    refusal('invalid_input', 'always_awake'),
  );
});

test('after a crash with a 5 s idle limit the adopted container still goes to sleep, and boot wakes nobody', async () => {
  const { container_id } = await bob.client.runtime.status();
  await berth.stop('SIGKILL');
  berth.query('UPDATE computers SET always_awake = 0');
  await berth.start({ BERTH_IDLE_SECONDS: '5' });
  await expect.poll(() => logs('computer asleep', bob)).toBe(1);
  expect(await bob.client.runtime.status()).toMatchObject({ state: 'stopped', asleep: true, container_id });
  expect(berth.logged('container started')).toEqual([]);
});

test("only this installation's orphans and old images are pruned, and none that is still needed", async () => {
  const [old, shared, recent, foreign] = ['old', 'shared', 'recent', 'foreign'].map(
    (name) => `berth-runtime:test-${berth.installation()}-${name}`,
  );
  const label = `--label=berth.installation=${berth.installation()}`;
  const create = (id: string, image: string) =>
    docker('create', `--name=${containerOf({ id })}`, label, `--label=berth.computer=${id}`, image, 'true');
  await berth.stop();
  for (const tag of [old, shared, recent, foreign])
    await execa('docker', ['import', `--message=${tag}`, '-', tag], { input: Buffer.alloc(1024) });
  const strangers = await docker('create', '--label=berth.installation=another', shared, 'true');
  onTestFinished(async () => {
    await docker('rm', strangers);
    await docker('rmi', shared, recent, foreign);
  });
  await docker('rm', containerOf(ann));
  await Promise.all([create(ann.id, old), create('nobody', old)]);
  berth.query(`INSERT OR REPLACE INTO meta VALUES
    ('former_images', '${JSON.stringify({ [shared]: 0, [old]: 0 })}'), ('image_tags', '["${recent}"]')`);

  await berth.start({ BERTH_IDLE_SECONDS: '0', BERTH_MAX_AWAKE: '2' });
  await expect.poll(() => berth.logged('old image removed')).toMatchObject([{ image: old }]);
  const tags = await docker('images', '--format={{.Repository}}:{{.Tag}}', old.replace(/old$/, '*'));
  expect(tags.split('\n').sort()).toEqual([foreign, recent, shared]);
  expect(await docker('ps', '--all', '--format={{.Names}}', label.replace('--', '--filter='))).toBe(
    containerOf(bob),
  );
  const [{ value }] = berth.query<{ value: string }>("SELECT value FROM meta WHERE key = 'former_images'");
  expect(Object.keys(JSON.parse(value))).toEqual([shared, recent]);
  expect((await ann.run('true')).notices.join()).toContain('image changed');
});

test('the cap puts the longest idle to sleep, and passes over one with a job', async () => {
  const job = await ann.startJob();
  await bob.sh('true');
  await (await berth.addUser()).sh('true');
  await expect.poll(() => logs('computer asleep', bob)).toBe(1);
  expect(await job.isRunning()).toBe(true);
  expect(berth.logged('computer asleep')).toHaveLength(1);
});
