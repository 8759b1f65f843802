import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, streamText } from 'ai';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Keyboard } from '../../src/cli/keyboard.ts';
import { pipedText } from '../../src/cli/piped-text.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { putGroup } from '../isolation/support.ts';
import type { Member } from '../support/berth.ts';
import { scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { NEVER, sharedModel } from './support.ts';
import { USAGE } from './wire-formats.ts';

const berth = sharedBerth({ offline: true });
const model = sharedModel(berth);
let ann: Member;
let key: string;
beforeAll(async () => {
  ann = await berth.addUser();
  ({ key } = await berth.admin.keys.create({ name: 'chat', user: ann.name }));
});

const run = (command: string) => ({ calls: [['execute_cmd', { command }]] });
const share = (name: string) => ({
  calls: [['write_file', { path: `shared-memory/${name}`, content: name }]],
});
const pending = async () => (await ann.client.approvals.list()).approvals;

describe("OpenAI's chat API", () => {
  const agent = (id = 'assistant') =>
    createOpenAICompatible({ name: 'berth', baseURL: `${berth.url}/v1`, apiKey: key, includeUsage: true })(
      id,
    );
  const user = (content: string) => ({ role: 'user', content });
  const assistant = (content: string) => ({ role: 'assistant', content });

  test('lists the agents as models, also to an app that has named nobody', async () => {
    const app = await berth.admin.keys.create({ name: 'app', scopes: ['act_for_users'], user: null });
    for (const bearer of [key, app.key]) {
      const reply = await berth.fetch('GET', '/v1/models', {
        headers: { authorization: `Bearer ${bearer}` },
      });
      const ids = (await reply.json()).data.map(({ id }) => id);
      expect(ids).toContain('assistant');
      expect(ids).not.toContain('system');
      const one = (id: string) =>
        berth.fetch('GET', `/v1/models/${id}`, { headers: { authorization: `Bearer ${bearer}` } });
      expect(await (await one('assistant')).json()).toMatchObject({ id: 'assistant', object: 'model' });
      expect((await one('system')).status).toBe(404);
    }
  });

  test("streams a whole turn as one reply, and the next request has the tools' results", async () => {
    model.script(
      { text: 'Looking.', ...run('echo only-the-tool-saw-this') },
      { text: 'Found it.' },
      { text: 'Yes.' },
    );
    const first = streamText({
      model: agent(),
      system: 'Be brief.',
      messages: [user('Look')],
      temperature: 0.2,
    });
    expect(await first.text).toBe('Looking.\n\nFound it.');
    expect(await first.reasoningText).toContain('execute_cmd');
    expect((await first.usage).inputTokens).toBe(2 * USAGE.input_tokens);

    const messages = [user('Look'), assistant(`${await first.text}\n`), user('Sure?')];
    expect((await generateText({ model: agent(), system: 'Be brief.', messages })).text).toBe('Yes.');
    const sent = JSON.stringify(model.requests[2].messages.slice(1));
    expect(sent).toContain('only-the-tool-saw-this');
    expect(sent.match(/Be brief/g)).toHaveLength(1);
    expect((await ann.client.conversations.list()).conversations).toEqual([]);
  });

  test('a history that was edited, or is new to Berth, is taken as it is', async () => {
    model.script({ text: 'Blue.' });
    const messages = [user('My colour is blue'), assistant('Noted'), user('Which?')];
    await generateText({ model: agent(), messages });
    expect(model.requests[0].messages.slice(1).map(({ text }) => text.split('\n')[0])).toEqual(
      messages.map(({ content }) => content),
    );
  });

  test('a long history is taken whole and in order, and pushes out the oldest conversation', async () => {
    const db = new Sqlite(join(berth.dataDir, 'users', ann.id, 'user.db'));
    onTestFinished(() => void db.close());
    const relayed = db.prepare("SELECT count(*) FROM conversations WHERE kind = 'relayed'").pluck();
    db.exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < ${LIMITS.relayedPerUser - relayed.get()})
      INSERT INTO conversations SELECT 'old' || i, 'relayed', NULL, 0, '', '', '' FROM n`);
    model.script({ text: 'So.' });
    const messages = Array.from({ length: 301 }, (_, n) => (n % 2 ? assistant : user)(`Line ${n}`));
    await generateText({ model: agent(), messages });
    expect(model.requests[0].messages.slice(1).map(({ text }) => text.split('\n')[0])).toEqual(
      messages.map(({ content }) => content),
    );
    expect(relayed.get()).toBe(LIMITS.relayedPerUser);
  });

  test('a stream gives the link of an approval, and goes on once it is given', async () => {
    model.script(share('streamed.md'), { text: 'Saved.' });
    let text = '';
    for await (const delta of streamText({ model: agent(), prompt: 'Share' }).textStream) {
      text += delta;
      const id = /approvals\/(\w+)$/.exec(delta)?.[1];
      if (id) await berth.admin.approvals.decide(id, 'approve');
    }
    expect(text).toMatch(/^A step needs approval: http.*\n\nSaved\.$/);
  });

  test('a reply that is not streamed ends at an approval, and another message withdraws it', async () => {
    model.script(share('whole.md'), { text: 'All right.' });
    const { text } = await generateText({ model: agent(), prompt: 'Share it' });
    expect(text).toContain((await pending())[0].link);
    const messages = [user('Share it'), assistant(text), user('No, leave it')];
    expect((await generateText({ model: agent(), messages })).text).toBe('All right.');
    expect(await pending()).toEqual([]);
  });

  test('a file in the last message becomes an upload', async () => {
    model.script({ text: 'Got it.' });
    const content = [
      { type: 'file', filename: 'Tax 2026.pdf', mediaType: 'application/pdf', data: Buffer.from('%PDF') },
    ];
    await generateText({ model: agent(), messages: [{ role: 'user', content }] });
    const [path] = /\.uploads\/Tax-2026-[0-9a-f]{8}\.pdf/.exec(model.requests[0].messages[1].text);
    expect(await ann.get(path)).toBe('%PDF');
  });

  test('hanging up stops the turn', async () => {
    model.script({ text: 'Once', after: NEVER });
    const leaving = new AbortController();
    for await (const _ of streamText({ model: agent(), prompt: 'A story', abortSignal: leaving.signal })
      .textStream)
      leaving.abort();
    await expect.poll(() => model.requests[0].abandoned).toBe(true);
  });

  test.each([
    ['an unknown agent', { model: 'asistant', messages: [user('Hi')] }, 404, 'did you mean "assistant"'],
    ['no message of the user', { model: 'assistant', messages: [assistant('Hi')] }, 400, 'the last one'],
    ['a failed model', { model: 'assistant', messages: [user('Hi')], stream: true }, 502, 'refused its key'],
  ])('%s is an error that no client repeats', async (_, body, status, words) => {
    model.script({ status: 401 });
    const headers = { authorization: `Bearer ${key}` };
    const reply = await berth.fetch('POST', '/v1/chat/completions', { body: JSON.stringify(body), headers });
    expect([reply.status, reply.headers.get('x-should-retry')]).toEqual([status, 'false']);
    expect((await reply.json()).error.message).toContain(words);
  });
});

describe('berth chat', () => {
  const chat = (args: string[], input = '') => berth.cli(['chat', '--user', ann.name, ...args], { input });

  test('prints only the reply on standard output, and goes on with --continue', async () => {
    model.script(run('echo 42'), { text: 'It is \x1b[2J42.' }, { text: 'Still.' });
    expect(await chat(['What', 'is', 'it?'], ' 6 * 7\n')).toMatchObject({
      exitCode: 0,
      stdout: 'It is [2J42.\n',
      stderr: expect.stringContaining('→ execute_cmd'),
    });
    expect((await chat(['--continue'], '\ufeffAnd now?\r\n')).stdout).toBe('Still.\n');
    expect(model.requests[2].messages.map(({ text }) => text.split('\n')[0]).slice(1)).toEqual([
      'What is it?',
      '',
      '42',
      'It is \x1b[2J42.',
      'And now?',
    ]);
    expect(model.requests[0].messages[1].text).toContain('What is it?\n\n 6 * 7');
  });

  test('a member attaches a spreadsheet, asks for a chart, approves one step and receives the file', async () => {
    await putGroup(berth, 'careful', { rules: [{ effect: 'ask', tool: 'execute_cmd' }] });
    const bob = await berth.addUser();
    await berth.admin.users.update(bob.name, { group: 'careful' });
    const sheet = join(scratchFolder(), 'Spese città.csv');
    writeFileSync(sheet, 'Rent,900\nFood,400\n');
    const bars = `awk -F, 'BEGIN {print "<svg>"} {print "<rect width=\\"" $2 "\\"/>"} END {print "</svg>"}'`;
    model.script(
      ({ messages }) =>
        run(`${bars} ${/\S*\.uploads\/[^"]+/.exec(messages[1].text)[0].replace(/^.*"/, '')} >chart.svg`),
      { calls: [['present_file', { path: 'chart.svg' }]] },
      { text: 'Here it is.' },
    );
    const child = berth.cli(['chat', '--user', bob.name, '-n', '--file', sheet, 'Chart this']);
    await expect.poll(async () => (await bob.client.approvals.list()).approvals).toHaveLength(1);
    await berth.admin.approvals.decide((await bob.client.approvals.list()).approvals[0].id, 'approve');
    const { stdout, stderr } = await child;
    expect(stdout).toBe('Here it is.\n');
    expect(await bob.get(/A file for you: (\S+)/.exec(stderr)[1])).toContain(
      '<rect width="900"/>\n<rect width="400"/>',
    );
  });

  test('a turn that does not finish is a failure with --json too', async () => {
    model.script({ text: 'Long', finish: 'length' });
    expect((await chat(['--json', 'Write'])).exitCode).toBe(1);
  });

  test('a first message that is refused leaves no conversation for --continue to find', async () => {
    const ids = async () => (await ann.client.conversations.list()).conversations.map(({ id }) => id);
    const before = await ids();
    expect((await chat(['/use nosuch'])).stderr).toContain('There is no skill');
    expect(await ids()).toEqual(before);
  });

  test('Ctrl-C stops the assistant, and a turn that does not finish is a failure', async () => {
    model.script(share('cli.md'));
    const child = chat(['Share']);
    let said = '';
    child.stderr.on('data', (data) => {
      said += data;
    });
    await expect.poll(() => said).toContain('Waiting for approval: http');
    child.kill('SIGINT');
    expect(await child).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Stopped.') });
    expect(await pending()).toEqual([]);
  });
});

describe('a pipe into berth chat', () => {
  test('is given up if it stays silent, and is let go so that the command can exit', async () => {
    const pipe = new PassThrough();
    expect(await pipedText(pipe, 1)).toBeUndefined();
    expect(pipe.destroyed).toBe(true);
  });

  test('is read to its end once it has begun', async () => {
    const pipe = new PassThrough();
    pipe.write('one\n');
    const text = pipedText(pipe, 1);
    // Timers run in the order in which they are due.
    setTimeout(() => pipe.end('two\n'), 10);
    expect(await text).toBe('one\ntwo');
  });

  test('is refused if it is endless, or not text', async () => {
    const endless = new Readable({ read: () => endless.push('y\n'.repeat(8192)) });
    await expect(pipedText(endless)).rejects.toMatchObject({ code: 'too_large' });
    const zeros = Readable.from([Buffer.alloc(1024)]);
    await expect(pipedText(zeros)).rejects.toThrow('not text. Attach it with --file');
  });
});

describe('the keyboard of berth chat', () => {
  function open() {
    const input = new PassThrough();
    const keyboard = new Keyboard(input, Object.assign(new PassThrough().resume(), { isTTY: true }));
    async function type(...pieces: string[]) {
      for (const piece of pieces) {
        input.write(piece);
        for (const _ of [1, 2]) await new Promise(setImmediate);
      }
    }
    return { keyboard, type };
  }

  test('a paste is one message, marked or not, and waits if it comes during a turn', async () => {
    const { keyboard, type } = open();
    await type('\x1b[200~one\r', '\rtwo\x1b[201~', ' more\r', 'three\rfour\r');
    expect(await keyboard.message('> ')).toBe('one\n\ntwo more');
    expect(await keyboard.message('> ')).toBe('three\nfour');
  });

  test('what was typed before a question does not answer it, and is not lost', async () => {
    const { keyboard, type } = open();
    await type('y\r', 'yes');
    const answer = keyboard.answer('Approve? ', new AbortController().signal);
    await type('\r');
    expect([await answer, await keyboard.message('> ')]).toEqual(['', 'y']);
    const next = keyboard.message('> ');
    await type('terday\r');
    expect(await next).toBe('yesterday');
  });

  test('Ctrl-C clears the line, and Ctrl-D leaves', async () => {
    const { keyboard, type } = open();
    const message = keyboard.message('> ');
    await type('oops', '\x03');
    expect(keyboard.left.aborted).toBe(false);
    await type('\x04');
    expect(await message).toBeUndefined();
  });
});
