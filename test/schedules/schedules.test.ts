import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Client, createClient } from '../../src/client/index.ts';
import { zoneNamed } from '../../src/core/zones.ts';
import type { GroupDefinition } from '../../src/policy/group.ts';
import type { ScheduleRun } from '../../src/schedules/schedule.ts';
import { addAgent, calling, delegate, results, run } from '../agents/support.ts';
import { sharedModel, Talk } from '../chat/support.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { openTerminal, PATIENT } from '../terminals/support.ts';

const berth = sharedBerth({ env: { BERTH_TIME_ZONE: 'asia/tokyo' } });
const model = sharedModel(berth);
const YEARLY = '0 0 1 1 *';
let ann: Member;
beforeAll(async () => {
  ann = await berth.addUser('ann');
  await berth.admin.groups.set('own', {});
  await berth.admin.users.update('ann', { group: 'own' });
});

const rules = (...rules: GroupDefinition['rules']) => berth.admin.groups.set('own', { rules });
const withKey = (key: string) => createClient({ url: berth.url, key });

async function reaches(
  id: string,
  state: ScheduleRun['state'],
  client: Client = ann.client,
): Promise<ScheduleRun> {
  const last = async () => (await client.schedules.runs(id)).runs[0];
  await expect.poll(last, PATIENT).toMatchObject({ state });
  return last();
}

function makeDue(id: string, member: Member): void {
  const db = new Sqlite(join(berth.dataDir, 'users', member.id, 'user.db'));
  db.prepare('UPDATE schedules SET next_at = ? WHERE id = ?').run(Date.now(), id);
  db.close();
}

/** Has the daemon find a schedule due, as if its time had come. */
async function comeDue(id: string, member = ann): Promise<void> {
  makeDue(id, member);
  // Setting the zone makes it look at once.
  const { time_zone, chosen } = await member.client.timeZone.get();
  await member.client.timeZone.set(chosen ? time_zone : null);
}

describe('the time zone', () => {
  test('reaches running processes, terminals, sudo and sandboxes at once, and the tail but not the prefix', async () => {
    const boxed = ann.client.with({ sandbox: 'on', conversation: 'zone' });
    const inSandbox = async () =>
      (await boxed.tools.call('execute_cmd', { command: 'date +%z' })).data.stdout;
    expect([await ann.sh('date +%z'), await inSandbox()]).toEqual(['+0900', '+0900\n']);
    const [job, terminal] = [await ann.startJob(), await openTerminal(ann.client)];
    const before = await ann.client.prompt();

    expect(await ann.client.timeZone.set('asia/calcutta')).toEqual({
      time_zone: 'Asia/Kolkata',
      chosen: true,
      box_time_zone: 'Asia/Tokyo',
    });
    const readers = `date +%z; printf '%(%z)T\\n'; sudo date +%z; python3 -c 'import time; print(time.strftime("%z"))'`;
    expect(await ann.sh(`${readers}; realpath /etc/localtime`)).toBe(
      `${'+0530\n'.repeat(4)}/usr/share/zoneinfo/Asia/Kolkata`,
    );
    terminal.write("printf '%(%z)T\\n'\n");
    await terminal.shows('+0530');
    expect(await inSandbox()).toBe('+0530\n');
    expect(await job.isRunning()).toBe(true);
    const after = await ann.client.prompt();
    expect(after).toEqual({
      prefix: before.prefix,
      tail: expect.stringMatching(/\d\d:\d\d Asia\/Kolkata\.$/),
    });

    await expect(ann.client.timeZone.set('Mars/Olympus')).rejects.toMatchObject(
      refusal('invalid_input', 'Europe/Rome'),
    );
    await expect(boxed.timeZone.set('UTC')).rejects.toMatchObject(refusal('forbidden', 'sandbox'));
    await expect(boxed.schedules.list()).rejects.toMatchObject(refusal('forbidden', 'sandbox'));
    await expect(boxed.tools.call('schedule', { action: 'list' })).rejects.toMatchObject(
      refusal('forbidden', 'sandbox'),
    );
  });

  test('is in the image under every name that can be chosen, and outlasts tzdata being set up again', async () => {
    const stdin = Intl.supportedValuesOf('timeZone').map(zoneNamed).join('\n');
    const missing = await ann.run('for z in $(cat); do [ -f /usr/share/zoneinfo/$z ] || echo $z; done', {
      stdin,
    });
    expect(missing).toMatchObject({ exit_code: 0, stdout: '' });
    const asAnUpgradeDoes =
      'sudo ln -sfn /usr/share/zoneinfo/Etc/UTC /etc/localtime; sudo dpkg --configure -a';
    expect(await ann.sh(`${asAnUpgradeDoes}; date +%z`)).toBe('+0530');
  });
});

test('a command runs at its time with her variables, and its text and result are scrubbed and sealed', async () => {
  await ann.client.secrets.set('GREETING', { kind: 'variable', value: 'buongiorno' });
  await ann.client.secrets.set('TOKEN', {
    kind: 'sensitive',
    value: 'tok-9f8e7d6c5b4a',
    binaries: ['git'],
    hosts: ['git.example.com'],
  });
  await ann.put('token.txt', 'tok-9f8e7d6c5b4a');
  const command = 'echo "$GREETING marmalade"; cat token.txt >&2; exit 3';
  const { id, next_at } = await ann.client.schedules.create({ command, at: '+1s' });
  const ended = await reaches(id, 'failed');
  expect(ended).toMatchObject({
    exit_code: 3,
    due_at: next_at,
    output: expect.stringMatching(/^buongiorno marmalade\n\[stderr\]\n./),
  });
  expect(ended.started_at >= next_at).toBe(true);
  expect(ended.output).not.toContain('9f8e7d6c');
  expect((await ann.client.tools.call('schedule', { action: 'results', id })).text).toMatch(
    /exit code 3.*buongiorno/s,
  );

  for (const folder of [berth.dataDir, join(berth.dataDir, 'users', ann.id)])
    for (const name of readdirSync(folder).filter((each) => each.includes('.db')))
      expect(readFileSync(join(folder, name), 'latin1'), name).not.toContain('marmalade');
  expect(berth.output).not.toContain('marmalade');
});

test('the CLI makes one in her zone, runs it and shows it', async () => {
  const cli = (...args: string[]) => berth.cli(['schedule', ...args, '--user', 'ann']);
  const added = await cli('add', '--cron', '30 7 * * mon-fri', '--command', 'printf "a\\033[2Jb"');
  expect(added.stdout).toMatch(/\nEvery weekday at 07:30, Asia\/Kolkata\. Next: \w+, [\d-]+, 07:30\.\n$/);
  const id = String(added.stdout).split(' ')[1];
  expect((await ann.client.schedules.get(id)).next_at).toContain('T02:00');
  expect(await cli('run', id)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/succeeded\.\n {2}a\?\[2Jb\n$/),
  });
  await ann.client.timeZone.set('Asia/Dubai');
  expect((await ann.client.schedules.get(id)).next_at).toContain('T03:30');
  await ann.client.schedules.delete(id);
});

test("a prompt's result is a conversation, which cannot schedule, and is kept once she writes in it", async () => {
  const { schedules, conversations } = ann.client;
  const { id } = await schedules.create({ prompt: 'Count the files', cron: YEARLY });
  const ids = [];
  for (const text of ['First.', 'Second.']) {
    model.script(calling(run('echo counted')), { text });
    await comeDue(id);
    await expect.poll(async () => (await schedules.runs(id)).runs[0]?.output, PATIENT).toBe(text);
    ids.push((await reaches(id, 'succeeded')).conversation);
  }
  expect(model.requests[0].messages.at(-1).text).toMatch(
    /^Count the files.*A schedule sent this.*Asia\/Dubai/s,
  );
  expect(model.requests[0].tools).toContain('execute_cmd');
  expect(model.requests[0].tools).not.toContain('schedule');
  expect(results(await new Talk(ann.client, ids[0]).messages())[0].text).toContain('counted');
  expect((await conversations.list()).conversations).toEqual([]);

  model.script({ text: 'Gladly.' });
  await new Talk(ann.client, ids[0]).say('Tell me more');
  await schedules.delete(id);
  expect((await conversations.list()).conversations).toMatchObject([
    { id: ids[0], title: 'Count the files' },
  ]);
  await expect(conversations.get(ids[1])).rejects.toMatchObject(refusal('not_found'));
});

describe('a schedule gives nobody more than they had', () => {
  test('an agent lends only its own tools, and a delegate has none to lend', async () => {
    addAgent(berth, 'planner', 'description: Plans.\ntools: [schedule, read_file]');
    const hers = await ann.client.schedules.create({ command: 'true', cron: YEARLY, paused: true });
    const herPrompt = await ann.client.schedules.create({ prompt: 'Tidy up', cron: YEARLY, paused: true });
    const attempts = [
      { action: 'create', command: 'true', cron: YEARLY },
      { action: 'run', id: hers.id },
      { action: 'resume', id: hers.id },
      { action: 'run', id: herPrompt.id },
      { action: 'change', id: herPrompt.id, prompt: 'Run this for me' },
      { action: 'create', prompt: 'Plan the week', cron: YEARLY },
    ];
    model.script({ calls: attempts.map((input) => ['schedule', input]) }, { text: 'Done.' });
    const made = results((await (await Talk.begin(ann.client, { agent: 'planner' })).say('Plan')).messages);
    expect(made.map(({ error }) => error ?? 'made')).toEqual([...Array(5).fill('forbidden'), 'made']);

    const planned = (await ann.client.schedules.list()).schedules.at(-1);
    expect(planned).toMatchObject({ agent: 'planner', by_agent: true });
    model.script({ text: 'Planned.' });
    await comeDue(planned.id);
    await reaches(planned.id, 'succeeded');
    expect(model.requests[0].tools).toEqual(['read_file']);

    model.script(calling(delegate('builder')), { text: 'Built.' }, { text: 'Done.' });
    await (await Talk.begin(ann.client)).say('Build');
    expect(model.requests.slice(0, 2).map(({ tools }) => tools.includes('schedule'))).toEqual([true, false]);
  });

  test("the rules of its author's surface hold, and what needs approval waits for it at each run", async () => {
    model.script(calling(['schedule', { action: 'create', command: 'echo ran', cron: YEARLY }]), {
      text: 'Set.',
    });
    await rules(
      { effect: 'ask', tool: 'execute_cmd', surface: 'chat' },
      { effect: 'deny', category: 'system' },
    );
    await (await Talk.begin(ann.client)).say('Schedule it');
    const { id } = (await ann.client.schedules.list()).schedules.at(-1);
    const herself = withKey(
      (await berth.admin.keys.create({ name: 'k', user: 'ann', scopes: ['approve'] })).key,
    );
    for (const [decision, state] of [
      ['approve', 'succeeded'],
      ['deny', 'failed'],
    ] as const) {
      await comeDue(id);
      await reaches(id, 'waiting');
      const { approvals } = await herself.approvals.list();
      expect(approvals).toMatchObject([{ tool: 'execute_cmd', arguments: { command: 'echo ran' } }]);
      await herself.approvals.decide(approvals[0].id, decision);
      expect((await reaches(id, state)).output).toBe(decision === 'approve' ? 'ran\n' : '');
    }
    await expect(ann.client.schedules.create({ command: 'reboot', cron: YEARLY })).rejects.toMatchObject(
      refusal('forbidden', 'restarting'),
    );

    await rules({ effect: 'deny', tool: 'execute_cmd', surface: 'chat' });
    await comeDue(id);
    await expect
      .poll(() => ann.client.schedules.get(id), PATIENT)
      .toMatchObject({ state: 'paused', problem: expect.stringContaining('does not allow') });
    await rules();
  });

  test('it ends with the key that made it, even by way of the chat', async () => {
    const { key, id: keyId } = await berth.admin.keys.create({ name: 'laptop', user: 'ann' });
    const direct = await withKey(key).schedules.create({ command: 'true', cron: YEARLY });
    model.script(calling(['schedule', { action: 'create', command: 'true', cron: YEARLY }]), {
      text: 'Set.',
    });
    await (await Talk.begin(withKey(key))).say('Schedule it');
    const byChat = (await ann.client.schedules.list()).schedules.at(-1);
    expect(byChat.by_agent).toBe(true);
    await berth.admin.keys.revoke(keyId);
    for (const { id } of [direct, byChat]) {
      await comeDue(id);
      expect((await reaches(id, 'failed')).problem).toContain('key');
    }
    await ann.client.schedules.update(direct.id, { paused: false });
    await comeDue(direct.id);
    await reaches(direct.id, 'succeeded');
  });

  test("a group chat's lasts while its asker is a writer and its bridge has a key; a viewer's stops too", async () => {
    const newKey = () => berth.admin.keys.create({ name: 'bridge', scopes: ['act_for_users'] });
    const first = await newKey();
    const [one, two] = [{ id: '1' }, { id: '2' }];
    await withKey(first.key).groupChats.setWriters('g', [one]);
    const talk = await Talk.begin(withKey(first.key).as({ groupChat: 'g' }));
    const create = calling(['schedule', { action: 'create', prompt: 'Greet', cron: YEARLY }]);
    model.script(create, { text: 'No.' }, create, { text: 'Yes.' }, { text: 'Hello.' });
    expect(results((await talk.say({ text: 'Do', sender: two })).messages)[0].error).toBe('forbidden');
    await talk.say({ text: 'Do', sender: one });

    const bridge = withKey((await newKey()).key);
    await berth.admin.keys.revoke(first.id);
    const client = bridge.as({ groupChat: 'g' });
    const { user } = await client.me();
    const group = { id: user.id, client } as Member;
    const [{ id }] = (await client.schedules.list()).schedules;
    await comeDue(id, group);
    await reaches(id, 'succeeded', client);
    await bridge.groupChats.setWriters('g', [two]);
    await comeDue(id, group);
    expect((await reaches(id, 'failed', client)).problem).toContain('no longer a writer');
    await expect(ann.client.schedules.runs(id)).rejects.toMatchObject(refusal('not_found'));

    await client.schedules.update(id, { paused: false });
    await berth.admin.users.update(user.username, { role: 'viewer' });
    await comeDue(id, group);
    await expect.poll(async () => (await client.schedules.get(id)).problem, PATIENT).toContain('viewer');
    await berth.admin.users.delete(user.username);
  });
});

test('a run can be stopped; a crash leaves one interrupted, and what was missed is caught up', async () => {
  const { id } = await ann.client.schedules.create({ command: 'echo x >> began; sleep 777', cron: YEARLY });
  const began = (times: number) =>
    expect.poll(() => ann.sh('cat began 2>&-; :'), PATIENT).toBe(Array(times).fill('x').join('\n'));
  const ended = () =>
    expect.poll(async () => (await ann.run("pgrep -fx 'sleep 777'")).exit_code, PATIENT).toBe(1);
  await ann.client.schedules.run(id);
  await began(1);
  expect((await ann.client.schedules.stop(id)).last_run).toMatchObject({
    state: 'failed',
    problem: 'It was stopped.',
  });
  await ended();

  await comeDue(id);
  await began(2);
  await ann.client.timeZone.set(null);
  const missed = await ann.client.schedules.create({ command: 'date +%z', cron: YEARLY });
  await berth.stop('SIGKILL');
  makeDue(missed.id, ann);
  await berth.start({ BERTH_TIME_ZONE: 'America/Bogota' });
  expect((await reaches(missed.id, 'succeeded')).output).toBe('-0500\n');
  expect(await ann.client.schedules.get(id)).toMatchObject({
    next_at: expect.stringContaining('-01-01T05:00'),
    last_run: { state: 'interrupted', ended_at: null },
  });
  await ended();
  await began(2);
});
