import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { sharedModel } from '../chat/support.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';

const berth = sharedBerth();
const model = sharedModel(berth);
const TOKEN = 'the-admins-own-value';
const PATH = '/a-path-that-is-a-token/mcp';
const sessions = new Set<string>();
const calls: { name: string; authorization?: string }[] = [];
let requests = 0;
let origin: string;
let ann: Member;

/** A server of the 2025 revisions, which keeps sessions. */
const server = createServer(async (request, response) => {
  requests++;
  const { authorization, 'mcp-session-id': session } = request.headers;
  if (authorization === 'Bearer wrong') return response.writeHead(401).end();
  if (request.method === 'DELETE') return response.end(String(sessions.delete(session)));
  const { id, method, params } = await json(request);
  const reply = (result) =>
    response
      .setHeader('content-type', 'text/event-stream')
      .end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`);
  if (method === 'initialize') {
    sessions.add(`s${requests}`);
    response.setHeader('mcp-session-id', `s${requests}`);
    const serverInfo = { name: 'test', version: '1' };
    return reply({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo });
  }
  if (!sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
  if (id === undefined) return response.writeHead(202).end();
  if (method === 'ping') return reply({});
  if (method === 'tools/list')
    return reply({
      tools: ['who', 'drop', 'quit', 'wait', 'large'].map((name) => ({ name, inputSchema: {} })),
    });
  calls.push({ name: params.name, authorization });
  if (params.name === 'drop') return request.socket.destroy();
  if (params.name === 'quit') return response.setHeader('content-type', 'text/event-stream').end();
  const text =
    params.name === 'large' ? 'x'.repeat(LIMITS.connectorMessageBytes) : `${authorization} ${request.url}`;
  if (params.name !== 'wait') reply({ content: [{ type: 'text', text }] });
});

const call = (tool: string) => ann.client.connectors.call(tool);
const count = (name: string) => calls.filter((each) => each.name === name).length;
const setGroup = (definition) => berth.admin.groups.set(ann.name, definition);
const define = (token: string) =>
  berth.admin.connectors.set('far', { url: origin + PATH, headers: { Authorization: `Bearer ${token}` } });

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
  ann = await memberOf(berth, {});
});
afterAll(() => server.close().closeAllConnections());

test.each([
  [{}, 'either command'],
  [{ command: 'a', url: 'http://127.0.0.1' }, 'either command'],
  [{ url: 'file:///a' }, 'http or https'],
  [{ url: 'http://127.0.0.1', headers: { A: 'a\r\nB: b' } }, 'one line'],
  [{ command: 'a', dependencies: ['pip:--index-url=x'] }, 'not a package'],
])('the definition %j is refused', async (definition, words) => {
  await expect(berth.admin.connectors.set('bad', definition)).rejects.toMatchObject(
    refusal('invalid_input', words),
  );
});

test('its values are sealed, and never given back', async () => {
  const saved = await define(TOKEN);
  expect(saved).toMatchObject({ host: origin, definition: { keys: ['Authorization'] } });
  const seen = [
    saved,
    await berth.admin.connectors.list(),
    berth.query('SELECT * FROM connectors'),
    berth.output,
  ];
  expect(JSON.stringify(seen)).not.toMatch(/admins-own|is-a-token/);
  await expect(berth.admin.connectors.set('a__b', { command: 'a' })).rejects.toMatchObject(
    refusal('invalid_input'),
  );
});

test("it is reached only as far as the member's group reaches", async () => {
  await expect(ann.client.connectors.turnOn('far')).rejects.toMatchObject(
    refusal('forbidden', 'network_allow'),
  );
  expect(requests).toBe(0);
  await setGroup({ network: 'full', profile: 'sealed' });
  await ann.client.connectors.turnOn('far');
  expect((await call('far__who')).data.content).toBe('[REDACTED] /[REDACTED]/mcp');
  expect(calls).toEqual([{ name: 'who', authorization: `Bearer ${TOKEN}` }]);

  const waiting = call('far__wait').catch((error) => error);
  await expect.poll(() => count('wait')).toBe(1);
  await setGroup({ network: 'none' });
  expect(await waiting).toMatchObject(refusal('interrupted', 'no network'));
  await expect(call('far__who')).rejects.toMatchObject(refusal('forbidden', 'no network'));
  expect(JSON.stringify(await ann.client.tools.list())).not.toContain('far__');
  await setGroup({ network: 'full' });
});

test('a lost session is replaced, and no call is sent twice', async () => {
  await call('far__who');
  sessions.clear();
  await call('far__who');
  expect(count('who')).toBe(3);
  for (const name of ['drop', 'quit', 'large']) {
    await expect(call(`far__${name}`)).rejects.toMatchObject(refusal('interrupted', 'not sent again'));
    expect(count(name)).toBe(1);
  }
  await define('wrong');
  await expect(call('far__who')).rejects.toMatchObject(refusal('source_unavailable', 'HTTP 401'));
});

test("a member's secret goes only where its grant says", async () => {
  await define(`\${MINE}`);
  const secret = { kind: 'sensitive', value: 'anns-secret', binaries: ['connector'] };
  await ann.client.secrets.set('MINE', { ...secret, hosts: ['elsewhere.test'] });
  await expect(call('far__who')).rejects.toMatchObject(refusal('forbidden', `--host ${origin}`));
  await ann.client.secrets.set('MINE', { ...secret, hosts: [origin] });
  expect((await call('far__who')).text).not.toContain('anns-secret');
  expect(calls.at(-1).authorization).toBe('Bearer anns-secret');
  const fromProject = () => ann.client.with({ agent: 'project-coordinator' }).connectors.call('far__who');
  expect((await fromProject()).data.is_error).toBe(false);
  await ann.client.secrets.set('MINE', { ...secret, hosts: [origin], agents: ['assistant'] });
  await expect(fromProject()).rejects.toMatchObject(refusal('forbidden', 'not granted'));
});

test('a delegated agent has its secret only if its caller does too, and an isolated one has no connector', async () => {
  const secret = { kind: 'sensitive', value: 'anns-secret', binaries: ['connector'], hosts: [origin] };
  const delegated = async (agents: string[], isolated = false) => {
    await ann.client.secrets.set('MINE', { ...secret, agents });
    model.script({ calls: [['far__who', {}]] }, { text: 'So.' });
    await ann.tool('delegate', { agent: 'builder', task: 'Ask.', isolated });
    return model.requests[1].messages.at(-1).text;
  };
  const before = count('who');
  expect(await delegated(['builder'])).toContain('not granted');
  expect(await delegated(['assistant'])).toContain('not granted');
  expect(await delegated(['*'], true)).toContain('You have no tool named far__who');
  expect(count('who')).toBe(before);
  expect(await delegated(['assistant', 'builder'])).toContain('[REDACTED]');
  expect(calls.at(-1).authorization).toBe('Bearer anns-secret');
});

test("it speaks the newest revision too, here to Berth's own server", async () => {
  const { key } = await berth.admin.keys.create({ name: 'self', user: ann.name });
  const headers = { Authorization: `Bearer ${key}` };
  await berth.admin.connectors.set('self', {
    url: `${berth.url}/mcp`,
    headers,
    tools: ['write_file', 'gone'],
  });
  expect(await ann.client.connectors.turnOn('self')).toMatchObject({
    tools: ['self__write_file'],
    left_out: ['gone: the server has no such tool'],
  });
  await ann.client.connectors.call('self__write_file', { path: 'a.txt', content: 'milk' });
  expect(await ann.get('a.txt')).toBe('milk');
});

test('deactivation ends a call', async () => {
  const waiting = call('far__wait').catch((error) => error);
  await expect.poll(() => count('wait')).toBe(2);
  await berth.admin.users.update(ann.name, { active: false });
  expect(await waiting).toBeInstanceOf(Error);
  await berth.admin.users.update(ann.name, { active: true });
  expect(await ann.client.connectors.get('far')).toMatchObject({ on: true, state: 'stopped' });
});

test('after the master key is lost, it says so, and works once it is set again', async () => {
  await berth.admin.connectors.set('plain', { command: 'a' });
  await berth.stop();
  rmSync(join(berth.dataDir, 'master.key'));
  expect((await berth.cli(['secret', 'forget-all', '--yes'])).exitCode).toBe(0);
  await berth.start();
  expect((await ann.client.connectors.get('far')).problem).toContain('master key');
  expect((await ann.client.connectors.get('plain')).problem).toBeNull();
  await expect(call('far__who')).rejects.toMatchObject(refusal('conflict', 'berth connector set'));
  await define(TOKEN);
  expect((await call('far__who')).data.is_error).toBe(false);
});
