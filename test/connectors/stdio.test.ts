import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { beforeAll, expect, test } from 'vitest';
import { openToolbox } from '../../src/client/toolbox.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { FORMATS, sharedModel, Talk } from '../chat/support.ts';
import { make } from '../packages/support.ts';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';

const berth = sharedBerth();
const model = sharedModel(berth);
const SERVER = readFileSync(new URL('server.py', import.meta.url), 'utf8');
const TOKEN = 'the-admins-own-value';
const DEMO = { command: 'python3', args: ['server.py', 'two words; $HOME'], env: { SERVICE_TOKEN: TOKEN } };
let ann: Member;

const call = (tool: string, input = {}, options = {}) => ann.client.connectors.call(tool, input, options);
const about = async (name = 'demo') => (await call(`${name}__about`)).data.structured;
const offered = async () => (await ann.client.tools.list()).tools.filter(({ name }) => name.includes('__'));
const logged = (line: string) =>
  readFileSync(join(ann.home, 'connector.log'), 'utf8')
    .split('\n')
    .filter((each) => each === line).length;
const processes = async () => (await ann.run("pgrep -cf '^(python3 server.py|sleep 7777)'")).stdout.trim();
const setGroup = (definition) => berth.admin.groups.set(ann.name, definition);

beforeAll(async () => {
  ann = await memberOf(berth, {});
  await ann.put('server.py', SERVER);
  await berth.admin.connectors.set('demo', DEMO);
});

test('a member turns one on, and its tools are on HTTP and MCP', async () => {
  await expect(call('demo__echo')).rejects.toMatchObject(refusal('not_found', 'berth connector on demo'));
  expect(await offered()).toEqual([]);
  const status = await ann.client.connectors.turnOn('demo');
  expect(status).toMatchObject({ on: true, state: 'running', last_error: null });
  expect(status.definition).toBeUndefined();
  expect((await offered()).map(({ name }) => name)).toEqual(status.tools);
  expect(status.tools).toHaveLength(8);
  expect((await ann.client.tools.call('list_items', { type: 'connectors' })).text).toBe(
    'demo [on, with 8 tools]',
  );

  const renamed = status.tools.find((name) => name.startsWith('demo__files_read_'));
  expect((await call(renamed, { a: 'é\n', b: null })).data.structured).toEqual({ a: 'é\n' });
  expect(logged('files.read')).toBe(1);
  expect(await about()).toMatchObject({ args: ['two words; $HOME'] });
  await expect(call('demo__ecko')).rejects.toMatchObject(refusal('not_found', 'demo__echo'));
  expect((await ann.tool('process', { action: 'list' })).processes).toEqual([]);

  const mcp = new Client({ name: 'test', version: '1' });
  const headers = { authorization: `Bearer ${berth.key}`, 'x-berth-user': ann.name };
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL(`${berth.url}/mcp`), { requestInit: { headers } }),
  );
  expect((await mcp.listTools()).tools.map(({ name }) => name)).toContain('demo__picture');
  expect((await mcp.callTool({ name: 'demo__picture' })).content).toMatchObject([
    { text: expect.stringContaining('An image is left out') },
    { type: 'image', mimeType: 'image/png' },
  ]);
  expect((await mcp.callTool({ name: 'demo__fail' })).isError).toBe(true);
  await mcp.close();
});

test('what it says is scrubbed, marked and bounded', async () => {
  expect(await about()).toMatchObject({ SERVICE_TOKEN: '[REDACTED]' });
  const echoed = await call('demo__echo', { key: `ghp_${'a1'.repeat(18)}` });
  expect(JSON.stringify(echoed)).not.toContain('ghp_');
  expect(echoed.text).toContain('from the connector demo');
  expect((await call('demo__fail')).data).toMatchObject({ is_error: true, content: 'no such city' });
  const { data } = await call('demo__large', { size: 1_000_000 });
  expect([data.truncated, data.content.length]).toEqual([true, LIMITS.connectorResultCharacters]);
  await expect(call('demo__large', { size: LIMITS.connectorMessageBytes })).rejects.toMatchObject(
    refusal('interrupted', '16 MiB'),
  );
});

test('a crash is reported, the call is not sent again, and the next one starts it', async () => {
  const { pid } = await about();
  await expect(call('demo__crash')).rejects.toMatchObject(
    refusal('interrupted', 'out of luck with [REDACTED]'),
  );
  expect(await ann.client.connectors.get('demo')).toMatchObject({
    on: true,
    state: 'stopped',
    last_error: { message: expect.stringMatching(/exited with code 1.*\nout of luck/) },
  });
  const both = await Promise.all([about(), about()]);
  expect(both[0].pid).not.toBe(pid);
  expect(both[0].pid).toBe(both[1].pid);
  expect(logged('crash')).toBe(1);
  await expect.poll(processes).toBe('2');
});

test('rules, approvals and sandboxes hold', async () => {
  await setGroup({
    rules: [
      { effect: 'ask', tool: 'demo__echo' },
      { effect: 'deny', tool: 'demo__*' },
    ],
  });
  expect((await offered()).map(({ name }) => name)).toEqual(['demo__echo']);
  await expect(about()).rejects.toMatchObject(refusal('forbidden', 'demo__about'));
  const before = logged('echo');
  const asked = await call('demo__echo', { n: 1 }).catch((error) => error);
  expect([asked.code, logged('echo')]).toEqual(['approval_required', before]);
  const { key } = await berth.admin.keys.create({ name: 'phone', user: ann.name, scopes: ['approve'] });
  const decided = await berth.fetch('POST', `/v1/approvals/${asked.details.approval_id}`, {
    body: '{"decision":"approve"}',
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
  });
  expect(decided.status).toBe(200);
  expect((await call('demo__echo', { n: 1 })).data.structured).toEqual({ n: 1 });

  for (const tool of ['demo__*', 'execute_cmd']) {
    await setGroup({ rules: [{ effect: 'deny', tool }] });
    expect(await offered()).toEqual([]);
    expect(await ann.client.connectors.get('demo')).toMatchObject({
      state: 'stopped',
      problem: expect.any(String),
    });
    await expect(ann.client.connectors.turnOn('demo')).rejects.toMatchObject(refusal('forbidden'));
  }

  await setGroup({});
  const { connectors } = ann.client.with({ sandbox: 'on', conversation: 'one' });
  await expect(connectors.call('demo__echo')).rejects.toMatchObject(refusal('forbidden', 'sandbox'));
  await expect(connectors.turnOn('demo')).rejects.toMatchObject(refusal('forbidden', 'sandbox'));
});

test('a deferred recreate waits for a call, but not for a connector', async () => {
  const listed = JSON.stringify(await offered());
  const leaving = new AbortController();
  const waiting = call('demo__wait', {}, { signal: leaving.signal }).catch(() => 'left');
  await expect.poll(() => logged('wait')).toBe(1);
  const container = await ann.containerId();
  await docker('network', 'disconnect', `berth-${berth.installation()}-internet`, container);
  expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused' });
  expect((await ann.client.runtime.status()).pending).toHaveLength(1);

  await ann.startJob();
  leaving.abort();
  expect(await waiting).toBe('left');
  await expect.poll(() => logged('cancelled')).toBe(1);
  expect(await ann.containerId()).toBe(container);
  expect(await processes()).toBe('2');

  await ann.sh("pkill -fx 'sleep 3600'");
  await expect.poll(() => ann.containerId()).not.toBe(container);
  expect((await ann.client.connectors.get('demo')).state).toBe('stopped');
  expect(JSON.stringify(await offered())).toBe(listed);
  expect((await call('demo__echo', { back: true })).data.structured).toEqual({ back: true });
});

test("dependencies are installed in the member's computer, and it comes back after a recreate", async () => {
  await make(ann, 'wheel helper 1.0');
  const definition = {
    command: 'bash',
    args: ['-c', 'helper >&2 && exec python3 server.py'],
    tools: ['about'],
  };
  await berth.admin.connectors.set('packaged', definition);
  await expect(ann.client.connectors.turnOn('packaged')).rejects.toMatchObject(
    refusal('source_unavailable', 'helper: command not found'),
  );
  expect(await ann.client.connectors.get('packaged')).toMatchObject({
    on: false,
    last_error: expect.anything(),
  });

  const input = JSON.stringify({ mcpServers: { other: { type: 'stdio', ...definition } } });
  const set = await berth.cli(['connector', 'set', 'packaged', '-', '--dependency', 'pip:helper'], { input });
  expect(set.stderr).toBe('');
  const on = await berth.cli(['connector', 'on', 'packaged', '--user', ann.name]);
  expect(on.stdout).toBe('packaged is on and running.\nTools: packaged__about\n');
  expect(await ann.sh('helper')).toBe('helper 1.0');

  await ann.client.runtime.recreate();
  expect(await about('packaged')).toMatchObject({ args: [] });
  await berth.admin.connectors.delete('packaged');
  await expect.poll(processes).toBe('0');
  await expect(about('packaged')).rejects.toMatchObject(refusal('not_found', 'no connector'));
});

test("a member's variable is filled in, and a secret never is", async () => {
  await berth.admin.connectors.set('demo', {
    ...DEMO,
    env: { CITY: `in \${TOWN}` },
    tools: ['about', 'wait'],
  });
  await expect(about()).rejects.toMatchObject(refusal('conflict', 'berth secret set TOWN --plain'));
  await ann.client.secrets.set('TOWN', {
    kind: 'sensitive',
    value: 'Bologna',
    binaries: ['connector'],
    hosts: ['a.test'],
  });
  await expect(about()).rejects.toMatchObject(refusal('forbidden', 'could read it'));
  for (const value of ['Rome', 'Oslo']) {
    await ann.client.secrets.set('TOWN', { kind: 'variable', value });
    expect(await about()).toMatchObject({ CITY: `in ${value}` });
  }
  expect((await offered()).map(({ name }) => name)).toEqual(['demo__about', 'demo__wait']);
});

test("an agent's definition can name its tools", async () => {
  const folder = join(berth.dataDir, 'agents', 'forecaster');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'AGENT.md'),
    '---\nname: F\ndescription: F\ntools: [read_file, demo__*]\n---\nForecast.',
  );
  const { tools } = await openToolbox(ann.client, { agent: 'forecaster' });
  expect(tools.map(({ name }) => name)).toEqual(['read_file', 'demo__about', 'demo__wait']);
});

test.each(FORMATS)('that agent calls them in a chat in the format of %s', async (format) => {
  model.script({ calls: [['demo__about', {}]] }, { text: 'In Oslo.' });
  await (await Talk.begin(ann.client, { agent: 'forecaster', model: format })).say('Where?');
  const [first, second] = model.requests;
  expect(JSON.stringify(first.body.tools)).toContain('"demo__wait"');
  expect(second.body.tools).toEqual(first.body.tools);
  expect(second.messages.at(-1)).toMatchObject({ role: 'tool', text: expect.stringContaining('in Oslo') });
});

test('turning it off ends its call and all its processes', async () => {
  const waiting = call('demo__wait').catch((error) => error);
  await expect.poll(() => logged('wait')).toBe(2);
  await ann.client.connectors.turnOff('demo');
  expect(await waiting).toMatchObject(refusal('interrupted', 'turned off'));
  await expect.poll(processes).toBe('0');
  expect(await offered()).toEqual([]);
  expect(berth.logged('security.connector_turned_off')).toMatchObject([{ subject: ann.name }]);
});

test('a sealed computer runs what it has, and installs nothing', async () => {
  await setGroup({ profile: 'sealed' });
  await berth.admin.connectors.set('demo', { ...DEMO, dependencies: ['pip:helper'], timeout: 1 });
  expect(await ann.client.connectors.turnOn('demo')).toMatchObject({ state: 'running' });
  await expect(call('demo__wait')).rejects.toMatchObject(refusal('interrupted', 'did not answer in time'));
  await berth.admin.connectors.set('demo', { ...DEMO, dependencies: ['pip:absent'] });
  await expect(about()).rejects.toMatchObject(refusal('forbidden', 'sealed'));
});
