import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { sharedModel, Talk } from '../chat/support.ts';
import { type Berth, Member } from '../support/berth.ts';
import { ownBerth, refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { berthRunBy } from '../support/identities.ts';
import { skillsOf, skillText, zipOf } from '../support/skills.ts';
import { LOGIN, RestServer } from './rest-server.ts';
import { ODDITIES, treeOf } from './tree.ts';

const old = sharedBerth();
const model = sharedModel(old);
const server = new RestServer();
let ada: Member;
let bob: Member;
let folder: string;
let adasKey: string;
let key: string;
let expected: Awaited<ReturnType<typeof everything>>;

const on = (berth: Berth, { name, id }: Member) => new Member(berth, name, id);

/** All that one person has, as they themselves see it. */
async function belongings(member: Member) {
  const { client } = member;
  const { conversations } = await client.conversations.list();
  return {
    files: await treeOf(member, '~/odd /usr/local ~/skills/ada/* ~/projects/ada/*', { owners: true }),
    notes: [
      await member.get('user-memory/tea.md'),
      (await member.tool('memory_search', { query: 'oolong' })).hits,
    ],
    history: await client.memory.history({ path: 'user-memory/tea.md' }),
    skills: await skillsOf(member),
    schedules: await client.schedules.list(),
    due: member.berth.query(`SELECT next_at FROM schedule_index WHERE user_id = '${member.id}'`),
    secret: await member.sh('echo $DEMO_API_KEY'),
    conversations: await Promise.all(conversations.map(({ id }) => new Talk(client, id).messages())),
  };
}

async function everything(berth: Berth) {
  const [users, folders] = [await berth.admin.users.list(), await berth.admin.folders.list()];
  return {
    ada: await belongings(on(berth, ada)),
    shared: await treeOf(on(berth, bob), `~/${folder}`, { owners: true }),
    note: await on(berth, bob).get('shared-memory/wifi.md'),
    projects: await on(berth, bob).client.projects.list(),
    me: (await createClient({ url: berth.url, key: adasKey }).secrets.list()).secrets,
    users,
    folders,
  };
}

beforeAll(async () => {
  await server.start();
  [ada, bob] = [await old.addUser('ada'), await old.addUser('bob')];
  folder = await old.addFolder([
    [ada, 'write'],
    [bob, 'read'],
  ]);
  const project = await ada.client.projects.create({ name: 'Garden' });
  await ada.client.projects.setMember(project, 'bob', 'write');
  await ada.client.skills.upload(await zipOf({ 'SKILL.md': skillText('brew') }), { scope: 'mine' });
  await ada.sh(`mkdir odd && cd odd && ${ODDITIES} && ln big twin && mkfifo pipe && mkdir -m 500 closed
    sudo sh -c 'echo root > by-sudo && chmod 600 by-sudo' && cp run.sh /usr/local/bin/hi && chmod u+s run.sh
    echo roses > ~/${project.path}/beds && echo photo > ~/${folder}/photo`);
  await ada.tool('write_file', { path: 'user-memory/tea.md', content: 'Likes oolong.' });
  await ada.tool('write_file', { path: 'shared-memory/wifi.md', content: 'On the fridge.' });
  await ada.client.secrets.set('DEMO_API_KEY', { kind: 'variable', value: 'opensesame' });
  await ada.client.schedules.create({ command: 'date', cron: '0 0 29 2 *' });
  model.script({ text: 'Hello, Ada.' });
  await (await Talk.begin(ada.client)).say('Hello');
  adasKey = (await old.admin.keys.create({ name: 'laptop', user: 'ada' })).key;
  writeFileSync(join(old.dataDir, 'berth.yaml'), 'chat_rounds: 7\nhost: 192.0.2.1\n');
  expected = await everything(old);
  expect(JSON.stringify(expected.ada)).toMatch(/by-sudo f 600 root.*oolong.*brew.*opensesame.*Hello, Ada/);
});
afterAll(() => server.close());

test('the admin is warned until a backup has left the box, and is handed the recovery key', async () => {
  const warnings = async () => (await old.admin.status()).attention.filter(({ name }) => name === 'backup');
  const near = await old.admin.backup.run({ to: join(old.scratch, 'bob'), user: 'bob' });
  expect(near).toMatchObject({ off_box: false, notes: [expect.stringContaining('same disk')] });
  expect(await warnings()).toMatchObject([{ state: 'warning', fix: expect.stringContaining('--to') }]);

  const refused = await old.cli(['backup', '--to', server.address]);
  expect(refused.stderr).toContain('401');
  const { stdout, stderr } = await old.cli(['backup', '--to', server.address], { env: LOGIN });
  expect(stderr).toContain('[1/5] Saving the home of ada');
  [key] = /(\w{4}-){7}\w{4}/.exec(stdout);
  expect(await warnings()).toEqual([]);
  expect((await old.admin.backup.status()).backup.repository).toBe(server.address);
  for (const text of [old.output, readFileSync(join(old.dataDir, 'system.db-wal'), 'latin1')]) {
    expect(text).not.toContain(LOGIN.RESTIC_REST_PASSWORD);
    expect(text).not.toContain(key);
  }
});

test('a place that cannot be used is refused, and the daily backup stays where it was', async () => {
  const crowded = scratchFolder();
  writeFileSync(join(crowded, 'photo.jpg'), '');
  const refusals = {
    [crowded]: 'has other files',
    [join(crowded, 'usb/berth')]: 'Is its disk mounted?',
    [join(old.dataDir, 'backup')]: 'inside the data folder',
    'ftp://host/path': 'not a repository that Berth can use',
  };
  for (const [to, words] of Object.entries(refusals))
    await expect(old.admin.backup.run({ to })).rejects.toMatchObject(refusal('invalid_input', words));
  const admin = createClient({
    url: old.url,
    key: (await old.admin.keys.create({ name: 'a', scopes: ['admin'] })).key,
  });
  await expect(admin.backup.run({ to: crowded })).rejects.toMatchObject(
    refusal('forbidden', 'act_for_any_user'),
  );
  expect((await admin.backup.status()).backup).toMatchObject({ repository: server.address, failure: null });
});

test('with no daemon, a whole box is restored into an empty data folder', async () => {
  const fresh = ownBerth();
  const typed = `${key.toLowerCase().replaceAll('-', ' ')}\r\n`;
  const { stdout, stderr } = await fresh.cli(['restore', '--from', server.address], {
    env: LOGIN,
    input: typed,
  });
  expect(stdout, stderr).toContain('Restored the whole box');
  expect(stdout).toContain('not taken over: host');
  await fresh.start();

  expect(await everything(fresh)).toEqual(expected);
  expect(readFileSync(join(fresh.dataDir, 'berth.yaml'), 'utf8')).toBe('chat_rounds: 7\n');
  expect(fresh.installation()).not.toBe(old.installation());
  expect((await fresh.admin.backup.status()).backup.repository).toBeNull();
  expect(await fresh.admin.backup.key()).toEqual({ recovery_key: key });
  model.script({ text: 'Again.' });
  expect((await (await Talk.begin(on(fresh, ada).client)).say('Hi')).last).toMatchObject({ text: 'Again.' });
});

describe('onto a running daemon of another account', () => {
  const other = berthRunBy('an ordinary user');
  const source = () => ({
    from: server.address,
    credentials: { username: LOGIN.RESTIC_REST_USERNAME, password: LOGIN.RESTIC_REST_PASSWORD },
    recovery_key: key,
  });

  test('one person moves in, with their projects and without anybody else', async () => {
    const wrong = { ...source(), recovery_key: '0'.repeat(32), user: 'ada' };
    await expect(other.admin.backup.restore(wrong)).rejects.toMatchObject(refusal('wrong_recovery_key'));
    await other.admin.backup.restore({ ...source(), user: 'ada' });
    expect((await other.admin.users.list()).users.map(({ username }) => username)).toEqual(['ada']);
    expect(await belongings(on(other, ada))).toEqual(expected.ada);
    await expect(createClient({ url: other.url, key: adasKey }).secrets.list()).rejects.toMatchObject(
      refusal('unauthenticated'),
    );
  });

  test('the whole box replaces it only when asked to, and what was there is in the trash', async () => {
    await on(other, ada).sh('echo mine > since');
    await expect(other.admin.backup.restore(source())).rejects.toMatchObject(
      refusal('conflict', '--replace'),
    );
    const env = { ...LOGIN, BERTH_RECOVERY_KEY: key };
    const { exitCode, stderr } = await other.cli(['restore', '--from', server.address, '--replace'], { env });
    expect(exitCode, stderr).toBe(0);

    expect(await everything(other)).toEqual(expected);
    expect(await on(other, ada).sh('test ! -e since && echo more >> odd/zero && echo writable')).toBe(
      'writable',
    );
    const [aside] = readdirSync(join(other.dataDir, 'trash'));
    expect(readFileSync(join(other.dataDir, 'trash', aside, 'users', ada.id, 'home/since'), 'utf8')).toBe(
      'mine\n',
    );
    expect(existsSync(join(other.dataDir, 'restoring'))).toBe(false);
  });
});

test('a person goes back to their backup while their computer runs, and comes back after being deleted', async () => {
  const from = join(old.scratch, 'bob');
  await bob.sh('echo later > later');
  await bob.tool('write_file', { path: 'user-memory/later.md', content: 'later' });
  await expect(old.admin.backup.restore({ from, user: 'bob' })).rejects.toMatchObject(
    refusal('conflict', '--replace'),
  );
  await old.admin.backup.restore({ from, user: 'bob', replace: true });
  expect(await bob.sh('ls later || echo gone')).toBe('gone');
  expect(await bob.list('user-memory')).not.toContain('user-memory/later.md');

  await old.admin.users.delete('bob');
  const { notes } = await old.admin.backup.restore({ from, user: 'bob', as: 'robert' });
  expect(notes.join()).toContain('ada/garden');
  expect(await new Member(old, 'robert', bob.id).sh(`cat ${folder}/photo projects/ada/garden/beds`)).toBe(
    'photo\nroses',
  );
  await old.admin.users.delete('robert');
  expect(readdirSync(join(old.dataDir, 'trash'))).toHaveLength(3);
});

test('a check finds a damaged byte', async () => {
  const [, pack] = [...server.files].find(([name]) => name.startsWith('/data/'));
  pack[0] ^= 1;
  await expect(old.admin.backup.check()).rejects.toMatchObject(
    refusal('snapshot_failed', /damaged|contains errors/),
  );
  expect((await old.admin.backup.status()).backup.verdict.detail).toContain('check failed');
  await old.admin.backup.stop();
  await expect(old.admin.backup.run()).rejects.toMatchObject(refusal('conflict', 'berth backup --to'));
});
