import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { putGroup } from '../isolation/support.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { TITLE } from './scripted-model.ts';
import { FORMATS, NEVER, outline, sharedModel, Talk } from './support.ts';
import { USAGE } from './wire-formats.ts';

const berth = sharedBerth({ env: { BERTH_CHAT_ROUNDS: '6' } });
const model = sharedModel(berth, { takes: ['image'] });
let ann: Member;
let bob: Member;
beforeAll(async () => {
  [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
});

const run = (command: string): [string, object] => ['execute_cmd', { command }];
const deltas = (events, type) => events.flatMap((event) => (event.type === type ? event.delta : [])).join('');
const NO_WAIT = { 'retry-after': '0' };

describe.each(FORMATS)('in the format of %s', (format) => {
  const begin = () => Talk.begin(ann.client, { model: format });

  test('a turn streams, runs a command in the container and gives the model its output', async () => {
    model.script(
      { reasoning: 'Look first.', text: 'Checking.', calls: [run('cat /etc/os-release')] },
      { text: 'Città ✓' },
    );
    const { events, messages } = await (await begin()).say('Which system?');
    expect(outline(messages)).toEqual(['user', 'assistant', 'tool', 'assistant']);
    expect(messages[1]).toMatchObject({
      text: 'Checking.',
      reasoning: 'Look first.',
      usage: USAGE,
      model: format,
    });
    expect(messages[2]).toMatchObject({ name: 'execute_cmd', data: { exit_code: 0 } });
    expect(messages[3].text).toBe('Città ✓');
    expect(events.at(-1)).toEqual({ type: 'done' });
    const [first, second] = model.requests;
    expect(first.format).toBe(format);
    expect(Object.values(first.headers).join()).toContain(`sk-${format}-test-key`);
    expect(first.messages[0].text).toContain(`assistant of ${ann.name}`);
    expect(second.messages.at(-1)).toMatchObject({ role: 'tool', text: expect.stringContaining('trixie') });
    expect(JSON.stringify(second.body)).toContain(
      format === 'anthropic' ? '"signature":"signed"' : 'Look first.',
    );
  });

  test('calls run side by side, and their results go back in the order of the calls', async () => {
    const flag = `/tmp/${format}-flag`;
    model.script(
      { calls: [run(`until [ -e ${flag} ]; do sleep .02; done; echo one`), run(`touch ${flag}; echo two`)] },
      { text: 'Done.' },
    );
    await (await begin()).say('Go');
    const results = model.requests[1].messages.filter(({ role }) => role === 'tool');
    expect(results.map(({ text }) => text)).toEqual(['one\n[exit code 0]', 'two\n[exit code 0]']);
  });

  test('a malformed call goes back to the model as an error', async () => {
    model.script(
      {
        calls: [
          ['execute_cmd', '{"command": "echo'],
          ['execute_cmd', '["echo"]', 'same'],
          ['execute.cmd!', {}, 'other'],
          ['read_file', { file: 'x' }, 'bad id!'],
        ],
      },
      { calls: [['list_items', { type: 'folders' }, 'same']] },
      { text: 'Sorry.' },
    );
    expect((await (await begin()).say('Go')).last.text).toBe('Sorry.');
    expect(model.requests[1].messages.slice(-4).map(({ text }) => text)).toEqual([
      expect.stringContaining('not a JSON object, or were cut off: {"command": "echo'),
      expect.stringContaining('not a JSON object'),
      expect.stringContaining('did you mean "execute_cmd"?'),
      expect.stringContaining('path: required'),
    ]);
  });

  test('a 429, an overload and a cut stream are tried again, and nothing of the cut reply stays', async () => {
    const talk = await begin();
    const cut = { text: 'Half a', calls: [run(`touch ${format}-cut`)] };
    model.script(
      { status: 429, headers: NO_WAIT },
      { status: 529, headers: NO_WAIT },
      { ...cut, after: format === 'openai' ? 'drop' : 'end' },
      { text: 'Whole.' },
    );
    const { messages, events } = await talk.say('Go');
    expect(messages.map(({ text }) => text)).toEqual(['Go', 'Whole.']);
    expect(events.filter(({ type }) => type === 'retry').map(({ reason }) => reason)).toEqual([
      expect.stringContaining('limiting requests'),
      expect.stringContaining('answered 529'),
      expect.stringContaining('broke off'),
    ]);
    model.script({ ...cut, after: format === 'openai' ? 'end' : 'drop' }, { text: 'Whole again.' });
    expect((await talk.say('Go')).last.text).toBe('Whole again.');
    expect(await ann.list('~')).not.toContain(`${format}-cut`);
  });

  test.each([
    [
      'a refused key',
      { status: 401, text: `Bad key sk-${format}-test-key` },
      1,
      /refused its key.*Bad key \[key\]/,
    ],
    ['no credit', { status: 429, code: 'insufficient_quota', headers: NO_WAIT }, 1, /no credit/],
    ['a long Retry-After', { status: 429, headers: { 'retry-after': '3600' } }, 1, /limiting requests/],
    ['a 429 that lasts', { status: 429, headers: NO_WAIT }, 5, /limiting requests/],
  ])('%s ends the turn with its cause, and the next message works', async (_, step, tries, words) => {
    const talk = await begin();
    model.script(...Array(6).fill(step));
    expect((await talk.say('One')).last).toMatchObject({
      kind: 'failed',
      text: expect.stringMatching(words),
    });
    expect(model.requests).toHaveLength(tries);
    model.script({ text: 'Back.' });
    expect((await talk.say('Two')).last.text).toBe('Back.');
    expect(model.requests[0].messages.map(({ role }) => role)).toEqual(['system', 'user']);
  });

  test('after an overflow the start is summarised, and the new message stays word for word', async () => {
    const talk = await begin();
    model.script({ calls: [run('echo early-output')] }, { text: 'Noted.' });
    await talk.say('The early question');
    const text = {
      openai: "This model's maximum context length is 8192 tokens.",
      anthropic: 'prompt is too long: 213462 tokens > 200000 maximum',
    }[format];
    model.script({ status: 400, text }, { text: 'Fits now.' });
    expect(outline((await talk.say('The late question')).messages)).toEqual(['user', 'summary', 'assistant']);
    expect(model.summaries[0].tools).toEqual([]);
    expect(model.summaries[0].messages[1].text).toMatch(/The early question[\s\S]*early-output/);
    const sent = model.requests[1].messages.slice(1);
    expect(sent).toMatchObject([{ role: 'user', text: expect.stringMatching(/SUMMARY\nThe late question/) }]);
    expect((await talk.messages())[0].text).toBe('The early question');

    model.script({ status: 400, text }, { status: 400, text });
    expect((await talk.say('Too much')).last).toMatchObject({ kind: 'failed', error: 'context_overflow' });
  });

  test('the tools, the prefix and earlier messages serialise identically from request to request', async () => {
    const talk = await begin();
    await ann.put('dot.png', Buffer.from(PNG, 'base64'));
    const note = ['write_file', { path: 'user-memory/index.md', content: `Changed by ${format}` }];
    model.script(
      { reasoning: 'Hm.', calls: [note, run('echo a'), ['read_file', { path: 'dot.png' }]] },
      { text: 'A' },
      { calls: [run('echo b')] },
      { text: 'B' },
    );
    await talk.say('One');
    await talk.say('Two');
    const bodies = model.requests.map(({ body }) => body);
    expect(bodies).toHaveLength(4);
    for (const [index, { messages, ...rest }] of bodies.slice(1).entries()) {
      const { messages: before, ...restBefore } = bodies[index];
      expect(JSON.stringify(rest)).toBe(JSON.stringify(restBefore));
      expect(JSON.stringify(messages.slice(0, before.length))).toBe(JSON.stringify(before));
    }
    expect(model.requests[1].messages.at(-1).text).toMatch(/<image/);
    const marker = format === 'anthropic' ? { type: 'ephemeral' } : undefined;
    expect([bodies[0].cache_control, bodies[0].system?.[0].cache_control]).toEqual([marker, marker]);
  });

  test('half a character or a NUL never reaches the provider, whoever wrote it', async () => {
    const talk = await begin();
    const call = ['read_file', '{"path": "\\uD83D \ud83d \\ud83d\\ude00 \\u0000"}'];
    model.script({ text: 'b\udc00', calls: [call, run(String.raw`printf 'c\0'`)] }, { text: 'Fine.' });
    expect((await talk.say('a\ud83d \0 😀 \\ud83d')).messages[0].text).toBe('a\ud83d \0 😀 \\ud83d');
    const { messages, body } = model.requests[1];
    expect(messages[1].text.split('\n')[0]).toBe('a� � 😀 \\ud83d');
    expect(JSON.stringify(body)).toContain('� � 😀 �');
    expect(messages.filter(({ text }) => /[\p{Surrogate}\0]/u.test(text))).toEqual([]);
  });

  test('stop hangs up on the model, and keeps what it had written', async () => {
    const talk = await begin();
    model.script({ text: 'Once upon', after: NEVER }, { text: 'Fine.' });
    let written = '';
    const { messages } = await talk.say('A story', (event) => {
      written += event.type === 'text' ? event.delta : '';
      return event.type === 'text' && written === 'Once upon' && ann.client.conversations.stop(talk.id);
    });
    expect(messages.slice(1)).toMatchObject([{ text: 'Once upon' }, { kind: 'stopped' }]);
    await expect.poll(() => model.requests[0].abandoned).toBe(true);
    expect((await talk.say('Go on')).last.text).toBe('Fine.');
  });
});

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

test('a command shows its output while it runs, and stop ends it', async () => {
  const talk = await Talk.begin(ann.client);
  model.script({ calls: [run('echo begun; exec sleep 987')] }, { text: 'Fine.' });
  await talk.send('Go');
  expect((await talk.until('output')).delta).toBe('begun\n');
  await expect.poll(async () => (await ann.run("pgrep -fx 'sleep 987'")).exit_code).toBe(0);
  await expect(talk.send('Hello?')).rejects.toMatchObject(refusal('conflict', 'still working'));
  expect(await ann.client.conversations.stop(talk.id)).toMatchObject({ state: 'idle' });
  await expect.poll(async () => (await ann.run("pgrep -fx 'sleep 987'")).exit_code).toBe(1);
  expect(outline(await talk.messages())).toEqual(['user', 'assistant', 'tool cancelled', 'stopped']);
  expect((await talk.say('Go on')).last.text).toBe('Fine.');
});

test('a flood is bounded live, and its result is cut as any other', async () => {
  model.script({ calls: [run('seq 500000')] }, { text: 'Done.' });
  const { events, messages } = await (await Talk.begin(ann.client)).say('Go');
  expect(deltas(events, 'output').length).toBeLessThanOrEqual(65_536);
  expect(messages[2].text).toMatch(/The middle is cut[\s\S]*500000\n\[exit code 0\]$/);
});

test('a command waits for a file that the same reply writes', async () => {
  const content = 'x'.repeat(200_000);
  model.script(
    { calls: [['write_file', { path: 'first/file', content }], run('wc -c <first/file')] },
    { text: 'Ok' },
  );
  await (await Talk.begin(ann.client)).say('Go');
  expect(model.requests[1].messages.at(-1).text).toBe('200000\n[exit code 0]');
});

test('a turn outlives its client, and a stream resumes with nothing lost or repeated', async () => {
  const talk = await Talk.begin(ann.client);
  let release = () => {};
  const after = new Promise((resolve) => {
    release = resolve;
  });
  model.script({ text: 'First.', calls: [run('true')] }, { text: 'The second reply', after });
  await talk.send('Go');
  await expect.poll(() => model.requests.length).toBe(2);
  const events = [];
  for await (const event of ann.client.conversations.events(talk.id, { after: 2 })) {
    events.push(event);
    if (deltas(events, 'text') === 'The second reply') release();
  }
  expect(events.flatMap((event) => event.message?.seq ?? [])).toEqual([3, 4]);
  expect(deltas(events, 'text')).toBe('The second reply');
  expect(await talk.until('message', 3)).toMatchObject({ message: { seq: 4, text: 'The second reply' } });
});

test('the round limit pauses a model that does not stop', async () => {
  model.script(...Array(7).fill({ calls: [['list_items', { type: 'folders' }]] }));
  const { last } = await (await Talk.begin(ann.client)).say('Go');
  expect(last).toMatchObject({ kind: 'round_limit' });
  expect(model.requests).toHaveLength(6);
});

test('a reply that is cut or empty says so, and the conversation stays valid', async () => {
  const talk = await Talk.begin(ann.client, { model: 'anthropic' });
  model.script({ text: 'Long', finish: 'length' }, {}, { text: 'Fine.' });
  expect((await talk.say('One')).last.text).toContain('limit on its length');
  expect((await talk.say('Two')).last.text).toContain('empty');
  expect((await talk.say('Three')).last.text).toBe('Fine.');
});

test('a long conversation is compacted before the model refuses it, and a result is cut to fit', async () => {
  await berth.admin.models.set('small', { provider: 'openai', context_tokens: 16_000 });
  const talk = await Talk.begin(ann.client, { model: 'small' });
  model.script(...Array(4).fill({ calls: [run('seq 9000')] }), { text: 'Done.' });
  const { messages } = await talk.say('Count');
  expect(messages.at(-1).text).toBe('Done.');
  expect(outline(messages)).toContain('summary');
  for (const { body } of [...model.requests, ...model.summaries])
    expect(JSON.stringify(body).length / 4).toBeLessThan(16_000);
  expect(model.requests[1].messages.at(-1).text).toMatch(/to fit your context[\s\S]*9000\n\[exit code 0\]$/);
});

test('a request that the provider will not take names the way out', async () => {
  model.script({ status: 400, text: 'The prompt was filtered' });
  expect((await (await Talk.begin(ann.client)).say('Hi')).last.text).toMatch(/was filtered.*\/reset/);
});

test("if the system model fails, the conversation's own writes the summary", async () => {
  await berth.admin.models.set('broken', { provider: 'openai', purpose: 'system' });
  onTestFinished(() => berth.admin.models.delete('broken'));
  const talk = await Talk.begin(ann.client);
  model.summarise = ({ body }) => (body.model === 'broken' ? { status: 401 } : { text: 'SUMMARY' });
  model.script({ text: 'A' }, { status: 413 }, { text: 'B' });
  await talk.say('One');
  expect((await talk.say('Two')).last.text).toBe('B');
  expect(model.summaries.map(({ body }) => body.model)).toEqual(['broken', 'scripted']);
});

test('/reset hides the past from the model, and not from the user', async () => {
  const talk = await Talk.begin(ann.client);
  model.script({ text: 'A' }, { text: 'B' });
  await talk.say('Before');
  await talk.say('/reset');
  await talk.say('After');
  expect(JSON.stringify(model.requests[1].body.messages.slice(1))).not.toContain('Before');
  expect(outline(await talk.messages())).toEqual(['user', 'assistant', 'reset', 'user', 'assistant']);
});

describe('an approval', () => {
  const share = (name: string) => ({
    calls: [['write_file', { path: `shared-memory/${name}`, content: name }]],
  });

  test('holds its call until it is given, while the others run', async () => {
    const talk = await Talk.begin(bob.client);
    model.script({ calls: [run('echo free'), ...share('yes.md').calls] }, { text: 'Saved.' });
    await talk.send('Remember');
    const { approval_id } = await talk.until('approval');
    await expect.poll(async () => outline(await talk.messages())).toEqual(['user', 'assistant', 'tool']);
    expect(await bob.client.conversations.get(talk.id)).toMatchObject({ state: 'waiting' });
    expect(await bob.list('shared-memory')).toEqual([]);
    await berth.admin.approvals.decide(approval_id, 'approve');
    await talk.until('done');
    expect(await bob.get('shared-memory/yes.md')).toBe('yes.md');
    expect((await talk.messages()).at(-1).text).toBe('Saved.');
  });

  test('that is denied is told to the model', async () => {
    model.script(share('no.md'), { text: 'I see.' });
    await (await Talk.begin(bob.client)).say(
      'Remember',
      (event) => event.type === 'approval' && berth.admin.approvals.decide(event.approval_id, 'deny'),
    );
    expect(model.requests[1].messages.at(-1).text).toContain('The approver refused this');
  });

  test('that expires is told to the model, and the turn no longer counts as waiting', async () => {
    const [talk, other] = [await Talk.begin(bob.client), await berth.addUser()];
    model.script(share('late.md'), async () => ({
      text: (await bob.client.conversations.get(talk.id)).state,
    }));
    const { messages } = await talk.say('Remember', (event) => {
      if (event.type !== 'approval') return undefined;
      berth.query(`UPDATE approvals SET expires_at = '2000' WHERE id = '${event.approval_id}'`);
      // Anybody's change of group makes the wait look at the clock.
      return berth.admin.users.update(other.name, { group: 'restricted' });
    });
    expect(messages.slice(2)).toMatchObject([{ error: 'approval_required' }, { text: 'working' }]);
  });

  test('is withdrawn by stop', async () => {
    const talk = await Talk.begin(bob.client);
    model.script(share('stopped.md'));
    await talk.say(
      'Remember',
      (event) => event.type === 'approval' && bob.client.conversations.stop(talk.id),
    );
    expect((await bob.client.approvals.list()).approvals).toEqual([]);
    expect((await talk.messages())[2].text).toContain('None of it was done');
  });

  test('is asked under new rules as soon as the group changes', async () => {
    await putGroup(berth, 'no-writing', { rules: [{ effect: 'deny', tool: ['write_file', 'execute_cmd'] }] });
    model.script(share('regrouped.md'), { text: 'I see.' });
    const { messages } = await (await Talk.begin(bob.client)).say(
      'Remember',
      (event) => event.type === 'approval' && berth.admin.users.update(bob.name, { group: 'no-writing' }),
    );
    expect(messages[2]).toMatchObject({ error: 'forbidden' });
    expect(model.requests.map(({ tools }) => tools.includes('execute_cmd'))).toEqual([true, false]);
    await berth.admin.users.update(bob.name, { group: 'default' });
  });
});

test('a conversation gets a title, is private, and is encrypted on disk', async () => {
  const phrase = 'heliotrope-marmalade';
  const talk = await Talk.begin(bob.client, { title: undefined });
  model.script({ text: `${phrase} to you` });
  await talk.say(phrase);
  await expect.poll(async () => (await bob.client.conversations.get(talk.id)).title).toBe(TITLE);
  await expect(ann.client.conversations.messages(talk.id)).rejects.toMatchObject(refusal('not_found'));
  await expect(berth.admin.conversations.messages(talk.id)).rejects.toMatchObject(refusal('forbidden'));
  await expect(bob.client.with({ sandbox: 'on' }).conversations.list()).rejects.toMatchObject(
    refusal('forbidden'),
  );

  const files = [berth.dataDir, join(bob.home, '..')].flatMap((folder) =>
    readdirSync(folder).flatMap((name) =>
      name.includes('.db') ? readFileSync(join(folder, name), 'latin1') : [],
    ),
  );
  expect(files.join()).toContain(talk.id);
  for (const secret of [phrase, TITLE, 'sk-openai-test-key'])
    expect(files.join() + berth.output).not.toContain(secret);

  await bob.client.conversations.delete(talk.id);
  await expect(talk.messages()).rejects.toMatchObject(refusal('not_found'));
});

test("a client is told the agents, the default first, and the skills, a project's own too", async () => {
  const { path: project } = await ann.client.projects.create({ name: 'Choices' });
  await ann.put(
    `${project}/.agents/skills/local/SKILL.md`,
    '---\nname: local\ndescription: Ours.\n---\nDo it.',
  );
  const ids = async (kind, query) => (await ann.client.chat[kind](query))[kind].map(({ id }) => id);
  expect(await ids('agents')).toEqual(['assistant', 'kid', 'project-coordinator']);
  expect((await ids('agents', { project }))[0]).toBe('project-coordinator');
  expect(await ids('skills', { project })).toEqual(['local', ...(await ids('skills'))]);
});

test('conversations and messages come in pages', async () => {
  const { path } = await ann.client.projects.create({ name: 'Paged' });
  const talks = [];
  for (let n = 0; n < 3; n++) talks.push(await Talk.begin(ann.client, { project: path }));
  model.script({ text: 'A' }, { text: 'B' });
  await talks[0].say('One');
  await talks[0].say('Two');
  const first = await ann.client.conversations.list({ project: path, limit: 2 });
  expect(first).toMatchObject({ truncated: true, conversations: [{ id: talks[0].id, project: path }, {}] });
  const rest = await ann.client.conversations.list({ project: path, before: first.conversations[1].id });
  expect([...first.conversations, ...rest.conversations].map(({ id }) => id).sort()).toEqual(
    talks.map(({ id }) => id).sort(),
  );
  const page = (query) => ann.client.conversations.messages(talks[0].id, query);
  expect(await page({ limit: 3 })).toMatchObject({
    truncated: true,
    messages: [{ seq: 2 }, { seq: 3 }, { seq: 4 }],
  });
  expect(await page({ before: 2 })).toMatchObject({ truncated: false, messages: [{ text: 'One' }] });
});

test.each(['deactivating', 'deleting'])(
  '%s a user counts their tokens no further, and ends their turn',
  async (how) => {
    const cat = await berth.addUser();
    const talk = await Talk.begin(cat.client);
    model.script({ calls: [['list_items', { type: 'folders' }]] }, { text: 'And', after: NEVER });
    await talk.send('Go');
    await expect.poll(() => model.requests.length).toBe(2);
    expect((await cat.client.usage()).usage).toEqual([
      { user: cat.name, model: 'openai', requests: 1, ...USAGE },
    ]);
    if (how === 'deleting') await berth.admin.users.delete(cat.name);
    else await berth.admin.users.update(cat.name, { active: false });
    await expect.poll(() => model.requests[1].abandoned).toBe(true);
    expect(berth.logged('a step of a conversation failed')).toEqual([]);
  },
);
