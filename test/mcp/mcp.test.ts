import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/core/package.ts';
import { CLI } from '../support/berth.ts';
import { ownBerth, scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';
import { skillText, zipOf } from '../support/skills.ts';

const berth = sharedBerth();
const INFO = { name: 'test', version: '1' };
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const UNTIL_GO = 'echo early; until [ -e go ]; do sleep .1; done; echo late';
const NEWEST = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

async function connected(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, input, options) =>
    client instanceof OldClient
      ? client.callTool({ name, arguments: input }, undefined, options)
      : client.callTool({ name, arguments: input }, options);
  return Object.assign(client, { call });
}

const overHttp = (Transport, headers, { url, key } = berth) =>
  new Transport(new URL(`${url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${key}`, ...headers } },
  });

const CLIENTS = {
  'the v2 client': ({ name }) =>
    connected(new Client(INFO, NEWEST), overHttp(StreamableHTTPClientTransport, { 'x-berth-user': name })),
  'the v1 client': ({ name }) =>
    connected(new OldClient(INFO), overHttp(OldTransport, { 'x-berth-user': name })),
  'berth mcp': ({ name }) =>
    connected(
      new Client(INFO),
      new StdioClientTransport({
        command: process.execPath,
        args: [CLI, 'mcp', '-u', name],
        env: { BERTH_DATA_DIR: berth.dataDir },
      }),
    ),
};

describe.each(Object.entries(CLIENTS))('%s', (_, connect) => {
  test('gets tools, results, images, instructions and skills', async () => {
    const ada = await memberOf(berth, {
      rules: [
        { effect: 'deny', tool: 'move_file', surface: 'mcp' },
        { effect: 'ask', tool: 'delete_file' },
      ],
    });
    await ada.client.skills.upload(await zipOf({ 'SKILL.md': skillText('zither') }));
    await ada.put('dot.png', Buffer.from(PIXEL, 'base64'));
    await ada.containerId();
    const mcp = await connect(ada);
    expect(mcp.getInstructions()).toMatch(/user-memory.*Languages: python3.*zither\/SKILL.md/s);

    const hints = Object.fromEntries(
      (await mcp.listTools()).tools.map(({ name, annotations }) => [name, annotations]),
    );
    expect(hints).toMatchObject({
      read_file: { readOnlyHint: true, openWorldHint: false },
      project: { readOnlyHint: false, destructiveHint: false },
      execute_cmd: { destructiveHint: true, openWorldHint: true },
    });
    expect(hints.move_file).toBeUndefined();
    expect(JSON.stringify(await mcp.listTools())).not.toContain('propertyNames');

    expect(await mcp.call('execute_cmd', { command: 'cat; echo hi; exit 3' })).toMatchObject({
      content: [{ type: 'text', text: 'hi\n[exit code 3]' }],
      structuredContent: { stdout: 'hi\n', exit_code: 3 },
    });
    expect((await mcp.call('process', { action: 'list' })).structuredContent).toEqual({ processes: [] });
    expect((await mcp.call('read_file', { path: 'dot.png' })).content[1]).toEqual({
      type: 'image',
      mimeType: 'image/png',
      data: PIXEL,
    });
    expect(await mcp.call('read_file', { pth: 'x' })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('did you mean "path"') }],
    });
    expect(await mcp.call('delete_file', { path: 'dot.png' })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(`${berth.url}/approvals/`) }],
      structuredContent: { error: { code: 'approval_required' } },
    });
    await expect(mcp.call('no_such_tool', {})).rejects.toMatchObject({ code: -32602 });

    expect((await mcp.listPrompts()).prompts.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['pdf', 'zither']),
    );
    const { messages } = await mcp.getPrompt({ name: 'zither', arguments: { task: 'Tune it.' } });
    expect(messages[0].content.text).toMatch(/# zither.*The task: Tune it\./s);
  });

  test('reports progress, and cancels only its own call', async () => {
    const ada = await berth.addUser();
    await ada.containerId();
    const [mcp, other] = [await connect(ada), await connect(ada)];
    const isRunning = async () => (await ada.run("pgrep -fx 'sleep 301'")).exit_code === 0;

    // Both clients number their requests alike.
    const progress = [];
    const long = other.call(
      'execute_cmd',
      { command: UNTIL_GO },
      { onprogress: (step) => progress.push(step) },
    );
    const ending = new AbortController();
    const cancelled = mcp.call('execute_cmd', { command: 'exec sleep 301' }, { signal: ending.signal });
    await ada.sh("until pgrep -fx 'sleep 301'; do sleep .02; done");
    ending.abort();
    await expect(cancelled).rejects.toThrow();
    await expect.poll(isRunning).toBe(false);

    await expect.poll(() => progress[0]).toMatchObject({ progress: 2 });
    await ada.put('go', '');
    expect((await long).structuredContent).toMatchObject({ stdout: 'early\nlate\n', exit_code: 0 });
  });
});

test('a long command goes on in the background, and no call outwaits the setting', async () => {
  const own = await ownBerth({ offline: true, env: { BERTH_MCP_WAIT_SECONDS: '1' } }).start();
  const ada = await own.addUser();
  const mcp = await connected(new OldClient(INFO), overHttp(OldTransport, { 'x-berth-user': ada.name }, own));
  const replies = [(await mcp.call('execute_cmd', { command: UNTIL_GO })).structuredContent];
  const { process_id } = replies[0];
  const wait = async () =>
    replies.push((await mcp.call('process', { action: 'wait', process_id, timeout: 600 })).structuredContent);
  await wait();
  expect(replies).toMatchObject([{ running: true, exit_code: null, timed_out: false }, { running: true }]);
  await ada.put('go', '');
  while (replies.at(-1).running) await wait();
  expect([replies.map(({ stdout }) => stdout).join(''), replies.at(-1).exit_code]).toEqual([
    'early\nlate\n',
    0,
  ]);

  const large = 'x'.repeat(2 ** 21);
  expect((await mcp.call('write_file', { path: 'large', content: large })).structuredContent.size).toBe(
    2 ** 21,
  );
  expect((await mcp.call('execute_cmd', { command: large })).structuredContent.error.code).toBe('too_large');
});

test('an app lists the tools with no user, makes no account, and is told the fix for a call', async () => {
  const owner = await berth.admin.users.create({ username: 'owner' });
  const { key } = await berth.admin.keys.create({
    name: 'app',
    user: owner.username,
    scopes: ['act_for_users'],
  });
  const before = await berth.admin.users.list();
  for (const id of ['{{LIBRECHAT_USER_ID}}', '']) {
    const mcp = await connected(
      new OldClient(INFO),
      overHttp(OldTransport, { authorization: `Bearer ${key}`, 'x-user-id': id }),
    );
    expect(mcp.getInstructions()).toContain('skills/builtin/pdf/SKILL.md');
    expect((await mcp.listTools()).tools.length).toBeGreaterThan(15);
    expect(await mcp.call('list_files', {})).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('did not fill in X-User-Id') }],
    });
  }
  expect(await berth.admin.users.list()).toEqual(before);
});

test('a denied skill is in no prompt or instructions, and hides no other of its id', async () => {
  const ada = await berth.addUser();
  await ada.client.skills.upload(await zipOf({ 'SKILL.md': skillText('pdf') }));
  const deny = (path) => ({ rules: [{ effect: 'deny', tool: 'read_file', path }] });
  await berth.admin.groups.set('not-own', deny(`skills/${ada.name}`));
  await berth.admin.users.update(ada.name, { group: 'not-own', role: 'viewer' });
  const mcp = await CLIENTS['the v1 client'](ada);
  expect((await mcp.getPrompt({ name: 'pdf' })).messages[0].content.text).toContain('skills/builtin/pdf');

  const { key } = await berth.admin.keys.create({ name: 'strict', scopes: ['act_for_users'] });
  await berth.admin.groups.set('no-pdf', deny('skills/builtin/pdf'));
  await berth.admin.apps.update('strict', { group: 'no-pdf' });
  const app = await connected(
    new OldClient(INFO),
    overHttp(OldTransport, { authorization: `Bearer ${key}` }),
  );
  expect(app.getInstructions()).toContain('skills/builtin/');
  expect(app.getInstructions()).not.toContain('skills/builtin/pdf/');
  await expect(app.getPrompt({ name: 'pdf' })).rejects.toThrow('There is no skill');
});

test('a greeting that the group refuses says why', async () => {
  const ada = await memberOf(berth, { agents: ['tutor'] });
  await expect(CLIENTS['the v1 client'](ada)).rejects.toThrow('has only these agents');
});

test('a revoked key ends the command of its call', async () => {
  const ada = await berth.addUser();
  await ada.containerId();
  const { id, key } = await berth.admin.keys.create({ name: 'k', user: ada.name });
  const mcp = await connected(
    new Client(INFO, NEWEST),
    overHttp(StreamableHTTPClientTransport, { authorization: `Bearer ${key}` }),
  );
  const outcome = mcp.call('execute_cmd', { command: 'exec sleep 302' }).catch(() => ({ isError: true }));
  await ada.sh("until pgrep -fx 'sleep 302'; do sleep .02; done");
  await berth.admin.keys.revoke(id);
  expect((await outcome).isError).toBe(true);
  await expect.poll(async () => (await ada.run("pgrep -fx 'sleep 302'")).exit_code).toBe(1);
});

test("the conformance scenarios that need no tools of the suite's own pass", async () => {
  // The suite cannot send a key, so a relay adds one.
  const { key } = await berth.admin.keys.create({ name: 'k', user: (await berth.addUser()).name });
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${key}` };
    const onward = request(berth.url + incoming.url, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const url = `http://127.0.0.1:${relay.address().port}/mcp`;
  const scenarios = [
    'server-initialize',
    'ping',
    'tools-list',
    'prompts-list',
    'server-sse-multiple-streams',
    'dns-rebinding-protection',
  ];
  for (const scenario of scenarios) {
    const suite = packagePath('node_modules/.bin/conformance');
    const { all } = await execa(suite, ['server', '--url', url, '--scenario', scenario], {
      cwd: scratchFolder(),
      all: true,
      reject: false,
    });
    expect(all, scenario).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  }
});
