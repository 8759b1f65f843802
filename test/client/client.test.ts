import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { execa } from 'execa';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { aiSdkTools } from '../../src/client/ai-sdk.ts';
import { createClient, isApiError, openAiTools } from '../../src/client/index.ts';
import { packagePath } from '../../src/core/package.ts';
import type { Member } from '../support/berth.ts';
import { refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const berth = sharedBerth();
let ada: Member;
let appKey: string;

beforeAll(async () => {
  ada = await memberOf(berth, { rules: [{ effect: 'ask', tool: 'append_file' }] });
  await ada.put('dot.png', Buffer.from(PNG, 'base64'));
  appKey = (await berth.admin.keys.create({ name: 'app', scopes: ['act_for_users'] })).key;
});

const called = (name, input, id = name) => ({
  id,
  function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
});

describe('the client', () => {
  test("as() acts for a username or an app's own id, and leaves the first client alone", async () => {
    const { admin } = berth;
    expect((await admin.as('somebody').as(ada.name).me()).user.id).toBe(ada.id);
    expect((await admin.me()).user).toBeNull();
    const app = createClient({ url: berth.url, key: appKey });
    const idOf = async (appUserId) => (await app.as({ appUserId }).me()).user.id;
    expect(await idOf('李')).toBe(await idOf('李'));
    expect(await idOf('李')).not.toBe(await idOf('王'));
  });

  test.each([undefined, null, '', 7, {}, { appUserId: ' a' }, { appUserId: 'a\nb' }])(
    'as(%j) is refused',
    (who) => {
      expect(() => berth.admin.as(who)).toThrow(expect.objectContaining(refusal('invalid_input')));
    },
  );

  test('a signal ends a call, a stream and their commands, also through later derivations', async () => {
    const stop = new AbortController();
    const client = berth.admin
      .with({ signal: stop.signal })
      .as(ada.name)
      .with({ signal: new AbortController().signal });
    const call = client.tools.call('execute_cmd', { command: 'sleep 987' }).catch((error) => error);
    const stream = client.exec.stream({ command: 'sleep 987' });
    expect((await stream.next()).value.type).toBe('start');
    const sleeping = async () => (await ada.run("pgrep -cfx 'sleep 987'")).stdout.trim();
    await expect.poll(sleeping).toBe('2');
    const reason = new Error('enough');
    stop.abort(reason);
    expect(await call).toBe(reason);
    await expect(stream.next()).rejects.toBe(reason);
    await expect(client.me()).rejects.toBe(reason);
    await expect.poll(sleeping).toBe('0');
  });

  test('with no key, a bad address or a reply that is not JSON, it throws an ApiError', async () => {
    const error = await createClient({ url: berth.url })
      .me()
      .catch((failure) => failure);
    expect([isApiError(error, 'unauthenticated'), isApiError(error, 'forbidden')]).toEqual([true, false]);
    expect(() => createClient({ url: 'localhost:7420' })).toThrow('url must be an address');
    await expect(createClient({ url: `${berth.url}/sign-in?` }).me()).rejects.toMatchObject(
      refusal('unreachable'),
    );
  });
});

describe('tools for a model', () => {
  test('OpenAI-style calls are answered in order, mistakes as text, and images after them all', async () => {
    const { tools, system, run } = await openAiTools(ada.client, { only: ['read_file', 'list_files'] });
    expect(system).toContain(ada.name);
    expect(tools.map((tool) => tool.function.name)).toEqual(['read_file', 'list_files']);
    expect(tools[0].function.parameters.required).toEqual(['path']);
    expect(tools[0].function.parameters).not.toHaveProperty('$schema');
    const messages = await run(
      called('read_file', { path: 'dot.png' }, 'image'),
      called('read_file', { path: 'absent' }),
      called('read_file', '{"path":'),
      called('execute_cmd', { command: 'true' }),
      called('list_files', ''),
    );
    expect(messages).toMatchObject([
      { role: 'tool', tool_call_id: 'image' },
      { content: expect.stringMatching(/^Error \(not_found\)/) },
      { content: expect.stringContaining('not valid JSON') },
      { content: expect.stringContaining('Use one of: read_file, list_files') },
      { content: expect.stringContaining('dot.png') },
      { role: 'user', content: [{ type: 'text' }, { image_url: { url: `data:image/png;base64,${PNG}` } }] },
    ]);
  });

  test('the AI SDK gets images as images and refusals as errors, and an abort is thrown', async () => {
    const read = async (path, options, abortSignal) => {
      const tool = (await aiSdkTools(ada.client, options)).tools.read_file;
      return tool.toModelOutput({ output: await tool.execute({ path }, { abortSignal }) });
    };
    expect((await read('dot.png')).value[1]).toEqual({
      type: 'image-data',
      data: PNG,
      mediaType: 'image/png',
    });
    expect(await read('dot.png', { images: false })).toEqual({
      type: 'text',
      value: expect.stringContaining('cannot be shown'),
    });
    expect((await read('absent')).type).toBe('error-text');
    await expect(read('dot.png', {}, AbortSignal.abort())).rejects.toMatchObject({ name: 'AbortError' });
  });

  test("an agent is offered only its definition's tools", async () => {
    const folder = join(berth.dataDir, 'agents/reader');
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, 'AGENT.md'),
      '---\nname: Reader\ndescription: Reads.\ntools: [read_file]\n---\nOnly read.',
    );
    const { system, tools } = await aiSdkTools(ada.client, { agent: 'reader' });
    expect(system).toContain('Only read.');
    expect(Object.keys(tools)).toEqual(['read_file']);
  });

  test('a call that needs approval gives the model the link, or waits for the decision', async () => {
    const { key } = await berth.admin.keys.create({ name: 'k', user: ada.name, scopes: ['approve'] });
    const { approvals } = createClient({ url: berth.url, key });
    const append = async (content, decision) => {
      const decide = async ({ approval_id }) => Boolean(await approvals.decide(approval_id, decision));
      const { run } = await openAiTools(ada.client, { onApproval: decision && decide });
      return (await run(called('append_file', { path: 'log', content })))[0].content;
    };
    expect(await append('asked')).toContain(`${berth.url}/approvals/`);
    expect(await append('denied', 'deny')).toContain('The approver refused');
    await append('approved', 'approve');
    expect((await ada.get('log')).trim()).toBe('approved');
  });
});

test("the manual's multi-user agent gives each user a computer of their own", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(packagePath('docs/client.md'), 'utf8'));
  const project = scratchFolder();
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(packagePath(''), join(project, 'node_modules/berth'));
  for (const name of ['ai', '@ai-sdk']) {
    symlinkSync(packagePath(`node_modules/${name}`), join(project, 'node_modules', name));
  }
  writeFileSync(join(project, 'agent.mjs'), example);

  // It calls one tool, and then says what the tool answered.
  const model = new LLMock({ port: 0, host: '127.0.0.1' }).on({ toolName: 'read_file' }, ({ messages }) => {
    const { role, content } = messages.at(-1);
    if (role === 'tool') return { content: JSON.stringify(content) };
    const { function: call } = content.startsWith('Save')
      ? called('write_file', { path: 'list.txt', content: 'milk' })
      : called('read_file', { path: 'list.txt' });
    return { toolCalls: [call] };
  });
  await model.start();
  onTestFinished(() => model.stop());

  const env = {
    BERTH_URL: berth.url,
    BERTH_API_KEY: appKey,
    MODEL_URL: `${model.url}/v1`,
    MODEL: 'scripted',
  };
  const { stdout } = await execa(process.execPath, ['agent.mjs'], { cwd: project, env, lines: true });
  expect(stdout).toEqual([
    expect.stringContaining('list.txt'),
    expect.stringContaining('Error (not_found)'),
    expect.stringContaining('milk'),
  ]);
});
