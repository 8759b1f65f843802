import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import Sqlite from 'better-sqlite3';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { findModel } from '../../src/chat/models/listing.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { addModels, FORMATS, outline, sharedModel, Talk } from './support.ts';

const berth = sharedBerth({ offline: true });
const model = sharedModel(berth);
const READY = { calls: [['report_ready', { word: 'ready' }]] };

const serve = (path: string, json: unknown, status = 200) => {
  model.routes[path] = () => [status, json];
};
const list = async (provider = 'openai') => (await berth.admin.providers.models(provider)).models;
const cli = (args: string, input = '') => berth.cli(args.split(' '), { input });

beforeEach(() => {
  for (const path of Object.keys(model.routes)) delete model.routes[path];
});

/** Its one chat model is loaded, with a small context, once it has been asked. */
function playOllama() {
  serve('/v1/models', {
    data: ['hf.co/q/qwen3:latest', 'bge:m3'].map((id) => ({ id, owned_by: 'library' })),
  });
  model.routes['/api/ps'] = () => [
    200,
    { models: model.requests.length > 0 ? [{ name: 'hf.co/q/qwen3:latest', context_length: 4096 }] : [] },
  ];
  model.routes['/api/show'] = (_, body) => [
    200,
    {
      capabilities: body.includes('bge') ? ['embedding'] : ['completion', 'tools', 'vision'],
      model_info: { 'qwen3.context_length': 40_960 },
    },
  ];
  serve('/v1/embeddings', { data: [{ embedding: [1, 0, 0] }, { embedding: [0, 1, 0] }] });
}

test('a listing has what each server tells, and is bounded', async () => {
  const architecture = { input_modalities: ['text', 'image', 'file'] };
  serve('/v1/models', {
    data: [
      { id: 'routed', context_length: 200_000, architecture, supported_parameters: ['tools'] },
      { id: 'vllm', max_model_len: 8192 },
      { id: 'text-embedding-3', context_length: 'long' },
      { name: 'no id' },
    ],
  });
  expect(await list()).toMatchObject([
    { name: 'routed', context_tokens: 200_000, takes: ['image', 'pdf'], calls_tools: true, warning: null },
    { name: 'vllm', context_tokens: 8192, takes: null, warning: expect.stringContaining('too small') },
    { purpose: 'embeddings', context_tokens: null },
  ]);

  serve('/v1/models', { data: [{ id: 'a.gguf', owned_by: 'llamacpp', meta: { n_ctx_train: 131_072 } }] });
  serve('/props', { default_generation_settings: { n_ctx: 16_384 }, modalities: { vision: true } });
  expect(await list()).toMatchObject([{ context_tokens: 16_384, takes: ['image'] }]);

  const capabilities = { vision: true, function_calling: true };
  serve('/v1/models', [{ id: 'models/bare', max_context_length: 131_072, capabilities }]);
  expect(findModel(await list(), 'bare')).toMatchObject({
    context_tokens: 131_072,
    takes: ['image'],
    calls_tools: true,
  });

  serve('/v1/models', { data: null });
  expect(await list()).toEqual([]);
  serve('/v1/models', { data: Array.from({ length: 2001 }, (_, n) => ({ id: `m${n}` })) });
  expect(await berth.admin.providers.models('openai')).toMatchObject({
    models: { length: 2000 },
    truncated: true,
  });
});

test("Anthropic's pages are followed, but not for ever", async () => {
  const capabilities = { image_input: { supported: true }, pdf_input: { supported: false } };
  model.routes['/v1/models'] = ({ url, headers }) => {
    if (headers['x-api-key'] !== 'sk-anthropic-test-key' || !headers['anthropic-version']) return [401, {}];
    const id = url.includes('after_id=one') ? 'two' : 'one';
    return [
      200,
      { data: [{ id, max_input_tokens: 1e6, capabilities }], has_more: id === 'one', last_id: id },
    ];
  };
  expect(await list('anthropic')).toMatchObject([
    { name: 'one' },
    { name: 'two', context_tokens: 1e6, takes: ['image'] },
  ]);
  serve('/v1/models', { data: [{ id: 'one' }], has_more: true, last_id: 'one' });
  expect((await berth.admin.providers.models('anthropic')).truncated).toBe(true);
});

test.each(FORMATS)(
  'a test in the %s format says whether a tool is called, or what is wrong',
  async (format) => {
    serve('/v1/models', { data: [{ id: 'scripted-2' }] });
    const verdict = (step) => {
      model.script(step);
      return berth.admin.models.test(format);
    };
    expect(await verdict(READY)).toMatchObject({ ok: true, calls_tools: true, warnings: [] });
    expect(await verdict({ text: 'ready' })).toMatchObject({
      ok: true,
      calls_tools: false,
      warnings: { length: 1 },
    });
    for (const [step, cause, words] of [
      [{ status: 401, text: `Bad: sk-${format}-test-key` }, 'bad_key', 'Bad: [key]'],
      [{ status: 404 }, 'no_such_model', 'did you mean "scripted-2"'],
      [{ status: 400, text: 'x does not support tools' }, 'no_tools', 'Choose another'],
      [{ status: 402 }, 'no_credit', 'credit'],
      [{ status: 500, text: 'out of memory' }, 'other', 'out of memory'],
    ])
      expect(await verdict(step)).toMatchObject({
        ok: false,
        problem: { cause, message: expect.stringContaining(words) },
      });
  },
);

test('a model that takes tools only with its reasoning off is asked that way from then on', async () => {
  const refused = { status: 400, text: "To use function tools, set reasoning_effort to 'none'." };
  const trial = () => berth.admin.providers.test('openai', { name: 'thinker' });
  model.script(refused, READY, refused);
  expect(await trial()).toMatchObject({ ok: true, calls_tools: true });
  expect(await trial()).toMatchObject({ ok: false });
  expect(model.requests.map(({ body }) => body.reasoning_effort)).toEqual([undefined, 'none', 'none']);
});

test.each(FORMATS)('a wrong address is told apart in the %s format', async (kind) => {
  const site = createServer(({ url }, response) => {
    if (url.startsWith('/moved')) response.writeHead(307, { location: `${model.url}/models` }).end();
    else response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html>');
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const siteUrl = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  serve('/v1/models', { data: [{ id: 'm' }] });
  for (const [base_url, cause] of [
    [model.url.replace('/v1', ''), 'missing_v1'],
    [model.url.replace('/v1', '/v2'), 'wrong_address'],
    [siteUrl, 'web_page'],
    [`${siteUrl}/moved`, 'wrong_address'],
    [siteUrl.replace('http', 'https'), 'wrong_address'],
  ]) {
    await berth.admin.providers.set('astray', { kind, base_url });
    expect((await berth.admin.providers.test('astray', { name: 'm' })).problem, base_url).toMatchObject({
      cause,
    });
    await expect(list('astray'), base_url).rejects.toMatchObject({
      code: 'model_failed',
      details: { cause },
    });
  }
  await berth.admin.providers.delete('astray');
});

test("one command adds a model of Ollama's with its real context", async () => {
  playOllama();
  model.script(READY, READY);
  expect((await cli(`model available ollama --address ${model.url}`)).stdout).toMatch(
    /qwen3:latest +chat +\? +image +yes\nbge:m3 +embeddings[\s\S]*often 4,096/,
  );
  expect((await cli('model add ollama hf.co/q/qwen3')).stdout).toMatch(
    /context of 4096 tokens.\nIt answers and calls tools.\nWarning: .*OLLAMA_CONTEXT_LENGTH/,
  );
  expect((await cli('model add ollama bge:m3')).stdout).toMatch(
    /default model for embeddings.*\n.*vectors of 3/,
  );
  await cli('model default hf.co/q/qwen3');
  expect((await cli('model list')).stdout).toMatch(/hf.co\/q\/qwen3 +ollama +chat \(default\) +4096 +image/);
  expect((await cli('model test')).stdout).toContain('calls tools');
  expect(model.requests[1].body.model).toBe('hf.co/q/qwen3');
  expect((await cli('model delete hf.co/q/qwen3')).exitCode).toBe(0);
  await cli('provider rm ollama');
  expect((await berth.admin.models.list()).models.map(({ id }) => id)).toEqual(FORMATS);
});

test('a key comes from standard input, and a failed add leaves nothing', async () => {
  const add = `model add openrouter big --address ${model.url}`;
  model.script({ status: 401 }, READY);
  expect(await cli(add, 'sk-wrong\n')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('refused the key'),
  });
  expect((await berth.admin.providers.list()).providers).toHaveLength(2);
  expect((await cli(add, 'sk-right\n')).stdout).toContain('does not tell its context');
  expect(model.requests[1].headers.authorization).toBe('Bearer sk-right');
  expect((await cli('provider list')).stdout).toMatch(/openrouter +openai +http\S+ +stored/);
  expect((await cli('model add nowhere big')).stderr).toContain('--address');
  await expect(
    berth.admin.models.set('e', { provider: 'anthropic', purpose: 'embeddings' }),
  ).rejects.toMatchObject(refusal('invalid_input', 'no embeddings'));
  await berth.admin.providers.delete('openrouter');
});

test('a tool round works against an independent server, in both formats', async () => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  const write = { name: 'write_file', arguments: { path: 'user-memory/a.md', content: 'by aimock' } };
  mock.on({ toolResultContains: 'user-memory/a.md' }, { content: 'It is written.' });
  mock.on({ toolName: 'write_file' }, { toolCalls: [write] });
  const base_url = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());
  const ann = await berth.addUser();
  for (const kind of FORMATS) {
    await berth.admin.providers.set('mock', { kind, base_url, key: 'sk-mock' });
    await berth.admin.models.set('mock', { provider: 'mock' });
    const { messages, last } = await (await Talk.begin(ann.client, { model: 'mock' })).say('Write it.');
    expect(outline(messages)).toEqual(['user', 'assistant', 'tool', 'assistant']);
    expect(last.text).toBe('It is written.');
    expect(await ann.get('user-memory/a.md')).toBe('by aimock');
    await ann.tool('delete_file', { path: 'user-memory/a.md' });
  }
  expect(new Set(mock.getRequests().map(({ path }) => path))).toEqual(
    new Set(['/v1/chat/completions', '/v1/messages']),
  );
  expect((await cli('usage')).stdout).toMatch(new RegExp(`${ann.name} +mock +4 `));
});

test('conversations and keys outlast a rotation; a lost key or a damaged row leaves the rest working', async () => {
  const ann = await berth.addUser();
  const say = async (id: string) => {
    model.script({ text: 'Hello.' });
    return (await new Talk(ann.client, id).say('Hi')).last.text;
  };
  const begin = async (title: string) => (await Talk.begin(ann.client, { title })).id;
  const titles = async () =>
    (await ann.client.conversations.list()).conversations.map(({ title }) => title).sort();
  const [old, damaged] = [await begin('Old'), await begin('Damaged')];
  await say(old);
  await berth.admin.secrets.rotateKey();
  await berth.stop('SIGKILL');
  const db = new Sqlite(join(ann.home, '../user.db'), { fileMustExist: true });
  db.prepare("UPDATE conversations SET sealed = 'junk' WHERE id = ?").run(damaged);
  db.close();
  await berth.start();
  expect(await say(old)).toBe('Hello.');
  expect(model.requests[0]).toMatchObject({
    messages: { length: 4 },
    headers: { authorization: 'Bearer sk-openai-test-key' },
  });
  expect(await titles()).toEqual(['Old', 'Unreadable conversation']);
  await ann.client.conversations.delete(damaged);

  await berth.stop('SIGKILL');
  const file = join(berth.dataDir, 'master.key');
  const lost = readFileSync(file, 'utf8');
  rmSync(file);
  await expect(berth.start()).rejects.toThrow('conversations');
  expect((await cli('secret forget-all')).stdout).toContain('model providers');
  await berth.start();
  expect((await berth.admin.providers.list()).providers.filter(({ has_key }) => has_key)).toEqual([]);
  await addModels(berth, model);
  expect(await say(await begin('New'))).toBe('Hello.');
  expect(await titles()).toEqual(['New', 'Unreadable conversation']);
  await expect(say(old)).rejects.toMatchObject(refusal('verification_failed', 'master key'));
  await berth.admin.secrets.rotateKey();

  await berth.stop('SIGKILL');
  appendFileSync(file, `\n${lost}`);
  await berth.start();
  expect(await titles()).toEqual(['New', 'Old']);
  expect(await say(old)).toBe('Hello.');
});
