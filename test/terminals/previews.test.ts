import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { execa } from 'execa';
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { LIMITS, MIB } from '../../src/core/limits.ts';
import type { Member } from '../support/berth.ts';
import { Browser, PASSWORD } from '../support/browser.ts';
import { asRoot, docker } from '../support/docker.ts';
import { ownBerth, refusal, sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';
import { dial, PATIENT } from './support.ts';

const berth = sharedBerth();
let alice: Member;
beforeAll(async () => {
  alice = await berth.addUser();
  await startServer(alice, '127.0.0.1', 3000);
});
afterEach(() => alice.client.previews.close(3000));

async function startServer(member: Member, address: string, port: number) {
  await member.put('server.py', readFileSync(new URL('server.py', import.meta.url)));
  await member.sh(`python3 server.py ${address} ${port} >/dev/null 2>&1 &`);
  await vi.waitFor(async () => {
    const { ports } = await member.client.previews.ports();
    expect(ports).toContainEqual({ port, pid: expect.any(Number), process: 'python3' });
  }, PATIENT);
}

/** Follows a link as a browser does. */
async function enter({ url }: { url: string }) {
  const entered = await fetch(url, { redirect: 'manual' });
  const cookie = entered.headers.getSetCookie()[0].split(';')[0];
  const { origin } = new URL(url);
  const get = (path = '/', init = {}) =>
    fetch(origin + path, { redirect: 'manual', ...init, headers: { cookie, ...init.headers } });
  return { entered, origin, cookie, get };
}

test('a link works once, and its cookie opens that preview alone', async () => {
  expect((await alice.client.previews.ports()).ports).toHaveLength(1);
  const link = await alice.client.previews.open({ port: 3000, path: '/città?a=1' });
  const { entered, origin, cookie, get } = await enter(link);
  expect(origin).not.toBe(berth.url);
  expect(entered.headers.get('location')).toBe('/citt%C3%A0?a=1');
  expect(entered.headers.get('set-cookie')).toContain('HttpOnly');
  expect(await (await get('/a%2Fb?c')).json()).toMatchObject({ path: '/a%2Fb?c' });
  expect((await fetch(link.url, { redirect: 'manual' })).status).toBe(401);
  expect((await fetch(origin, { headers: { authorization: `Bearer ${berth.key}` } })).status).toBe(401);

  const bobs = await enter(await (await berth.addUser()).client.previews.open({ port: 3000 }));
  const renamed = `${bobs.cookie.split('=')[0]}=${cookie.split('=')[1]}`;
  expect((await bobs.get('/', { headers: { cookie: renamed } })).status).toBe(401);
  expect(await (await bobs.get()).text()).toContain('Nothing listens on port 3000');
  expect((await get('/', { method: 'POST', headers: { origin: bobs.origin } })).status).toBe(403);
  expect((await get('/sw.js', { headers: { 'service-worker': 'script' } })).status).toBe(403);
  for (const bad of [
    { port: 0 },
    { port: 3000, path: '//example.com' },
    { port: 3000, path: '/\\example.com' },
  ])
    await expect(alice.client.previews.open(bad)).rejects.toMatchObject(refusal('invalid_input'));
});

test("Berth's cookies and keys pass neither way, and a preview's page cannot call the API", async () => {
  await berth.admin.users.resetPassword(alice.name, PASSWORD);
  const browser = await new Browser(berth).signIn(alice.name);
  const { origin, cookie, get } = await enter(
    (await browser.send('POST', '/v1/previews', { port: 3000 })).body,
  );
  const sent = {
    cookie: `${browser.cookie}; own=1; ${cookie}`,
    authorization: `Bearer ${berth.key}`,
    origin,
  };
  const reply = await get('/moved', { headers: sent });
  const { headers } = await reply.json();
  expect(headers).toMatchObject({ cookie: 'own=1', host: 'localhost:3000', origin: 'http://localhost:3000' });
  expect(JSON.stringify(headers)).not.toContain('berth');
  expect(reply.headers.getSetCookie()).toEqual(['own=1; Path=/']);
  expect(['cache-control', 'cdn-cache-control'].map((name) => reply.headers.get(name))).toEqual([
    'no-store',
    null,
  ]);
  expect([reply.headers.get('clear-site-data'), reply.headers.get('location')]).toEqual([null, '/new']);

  expect(await browser.status('GET', '/v1/me', undefined, { origin })).toBe(403);
  expect(await browser.status('POST', '/v1/terminals', {}, { origin })).toBe(403);
  const planted = (await new Browser(berth).signIn(alice.name)).cookie;
  expect(await browser.status('GET', '/v1/me', undefined, { cookie: `${planted}; ${browser.cookie}` })).toBe(
    401,
  );
  await browser.send('POST', '/v1/sign-out');
  await expect(get()).rejects.toThrow('fetch failed');
});

test('bodies stream both ways, and more requests than connections wait their turn', async () => {
  const { get } = await enter(await alice.client.previews.open({ port: 3000 }));
  const body = randomBytes(8 * MIB);
  const echoed = await (await get('/', { method: 'POST', body })).arrayBuffer();
  expect(body.equals(Buffer.from(echoed))).toBe(true);

  const reader = (await get('/slow')).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('first');
  const many = Array.from({ length: LIMITS.portConnections + 20 }, async () => (await get('/slow')).text());
  await expect
    .poll(() => alice.sh('ls /proc/$(pgrep -f "^python3 server.py 127")/task | wc -l'), PATIENT)
    .toBe(String(LIMITS.portConnections + 1));
  await alice.sh('touch /tmp/go');
  for (const text of await Promise.all(many)) expect(text).toMatch(/^first\{.*\}$/);
});

test('a WebSocket passes, until the key that asked for the link is revoked', async () => {
  const { id, key } = await berth.admin.keys.create({ name: 'laptop', user: alice.name });
  const other = await enter(await alice.client.previews.open({ port: 3000 }));
  const { origin, cookie, get } = await enter(
    await createClient({ url: berth.url, key }).previews.open({ port: 3000 }),
  );
  await expect(dial(origin, { origin })).rejects.toThrow('401');
  await expect(dial(origin, { cookie, origin: berth.url })).rejects.toThrow('403');
  const { socket, shows, closed } = await dial(`${origin}/live`, { cookie, origin });
  socket.send('reload');
  await shows('RELOAD');

  await berth.fetch('DELETE', `/v1/keys/${id}`);
  await closed;
  expect([(await get()).status, (await other.get()).status]).toEqual([401, 200]);
  await alice.client.previews.close(3000);
  await expect(other.get()).rejects.toThrow('fetch failed');
});

test('a browser that leaves during a handshake frees its connection, and a body that is cut short fails', async () => {
  const { origin, cookie, get } = await enter(await alice.client.previews.open({ port: 3000 }));
  const waiting = () => alice.sh('test -e /tmp/waiting; echo $?');
  for (const leave of ['end', 'resetAndDestroy']) {
    const socket = connect(Number(new URL(origin).port), '127.0.0.1');
    socket.write(
      `GET /silent HTTP/1.1\r\nHost: x\r\nCookie: ${cookie}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n`,
    );
    await expect.poll(waiting, PATIENT).toBe('0');
    socket[leave]();
    await expect.poll(waiting, PATIENT).toBe('1');
  }
  await expect(get('/dies').then((reply) => reply.text())).rejects.toThrow(/terminated|fetch failed/);
  expect((await get()).status).toBe(200);
});

test("a user's oldest preview makes room for a new one", async () => {
  const oldest = await enter(await alice.client.previews.open({ port: 3000 }));
  for (let more = 1; more < LIMITS.previewsPerUser; more++)
    await alice.client.previews.open({ port: 4000 + more });
  expect((await oldest.get()).status).toBe(200);
  await alice.client.previews.open({ port: 5000 });
  await expect(oldest.get()).rejects.toThrow('fetch failed');
});

test('a sealed computer has previews, until its group loses commands', async () => {
  const member = await memberOf(berth, { profile: 'sealed' });
  await startServer(member, '0.0.0.0', 8000);
  const { get } = await enter(await member.client.previews.open({ port: 8000 }));
  const headers = { authorization: `Bearer ${berth.key}`, 'x-berth-user': member.name };
  const proxied = await dial(`${berth.url}/open-terminal/proxy/8000/live`, headers);
  await berth.admin.groups.set(member.name, {
    profile: 'sealed',
    rules: [{ effect: 'deny', tool: ['execute_cmd'], surface: ['terminal'] }],
  });
  await proxied.closed;
  for (const path of ['/ports', '/proxy/8000/'])
    expect((await berth.fetch('GET', `/open-terminal${path}`, { headers })).status).toBe(403);
  expect((await get()).status).toBe(200);

  await berth.admin.groups.set(member.name, {
    profile: 'sealed',
    rules: [{ effect: 'deny', tool: ['execute_cmd'] }],
  });
  await expect(get()).rejects.toThrow('fetch failed');
  await expect(member.client.previews.open({ port: 8000 })).rejects.toMatchObject(refusal('forbidden'));
});

test.runIf(existsSync('/proc/net/if_inet6'))('a server on ::1 is listed and reached', async () => {
  const member = await berth.addUser();
  // Some engines give a container no ::1.
  const pid = await docker('inspect', '--format={{.State.Pid}}', await member.containerId());
  const enable = 'echo 0 > /proc/sys/net/ipv6/conf/lo/disable_ipv6';
  await execa(...asRoot(['nsenter', `--target=${pid}`, '--net', 'sh', '-c', enable]));
  await startServer(member, '::1', 3001);
  expect((await (await enter(await member.client.previews.open({ port: 3001 }))).get()).status).toBe(200);
});

test("Open WebUI's proxy stays sandboxed, and carries no cookie or key", async () => {
  const headers = { 'x-berth-user': alice.name, cookie: 'own=1' };
  const call = (path, method = 'GET', body) =>
    berth.fetch(method, `/open-terminal${path}`, { headers, body });
  expect(await (await call('/ports')).json()).toMatchObject({ ports: [{ port: 3000, process: 'python3' }] });
  const reply = await call('/proxy/3000/a/b?c=1');
  const seen = await reply.json();
  expect(seen.path).toBe('/a/b?c=1');
  expect(JSON.stringify(seen.headers)).not.toMatch(/berth|cookie/);
  expect(reply.headers.get('content-security-policy')).toBe('sandbox allow-scripts allow-forms');
  expect(reply.headers.get('location')).toBe('/open-terminal/proxy/3000/new');
  for (const name of ['set-cookie', 'access-control-allow-origin'])
    expect(reply.headers.get(name)).toBeNull();
  expect(await (await call('/proxy/3000', 'POST', 'sent')).text()).toBe('sent');
  const live = await dial(`${berth.url}/open-terminal/proxy/3000/live`, {
    ...headers,
    authorization: `Bearer ${berth.key}`,
  });
  live.socket.send('hello');
  await live.shows('HELLO');
  expect((await call('/proxy/3000/', 'HEAD')).status).toBe(501);
  expect([(await call('/proxy/3999/')).status, (await call('/proxy/web/')).status]).toEqual([404, 400]);

  await alice.sh(
    `python3 -c 'import socket; s = socket.create_server(("", 3002)); s.accept()[0].send(b"SSH-2\\n")' &>/dev/null &`,
  );
  await expect.poll(async () => (await alice.client.previews.ports()).ports, PATIENT).toHaveLength(2);
  expect(await (await call('/proxy/3002/')).text()).toContain('no answer in plain HTTP');
});

test('with preview_url each preview has a name, on which the API never answers', async () => {
  const named = await ownBerth({ offline: true }).start({ BERTH_PREVIEW_URL: 'https://*.Preview.test/' });
  const member = await named.addUser();
  await startServer(member, '127.0.0.1', 3000);
  const { host, pathname, search, protocol } = new URL(
    (await member.client.previews.open({ port: 3000 })).url,
  );
  expect(protocol + host).toMatch(/^https:\w+\.preview\.test$/);
  const browser = new Browser(named, { host, authorization: `Bearer ${named.key}` });
  expect((await browser.send('GET', pathname + search)).headers['set-cookie'][0]).toMatch(/^__Host-.*Secure/);
  const { cookie } = browser;
  expect(JSON.parse((await browser.send('GET', '/v1/me')).body).path).toBe('/v1/me');
  expect(
    await browser.status('GET', '/v1/me', undefined, { host: `${'x'.repeat(20)}.preview.test`, cookie }),
  ).toBe(401);
  const { socket, shows } = await dial(named.url, { host, cookie, origin: `https://${host}` });
  socket.send('hello');
  await shows('HELLO');
});

test('previews keep to their range of ports', async () => {
  const taken = createServer();
  onTestFinished(() => void taken.close());
  await once(taken.listen(0, '127.0.0.1'), 'listening');
  const { port } = taken.address();
  const narrow = await ownBerth({ offline: true }).start({ BERTH_PREVIEW_PORTS: `${port}-${port}` });
  const { previews } = (await narrow.addUser()).client;
  await expect(previews.open({ port: 3000 })).rejects.toMatchObject(refusal('rate_limited', 'preview_ports'));
  await once(taken.close(), 'close');
  expect(new URL((await previews.open({ port: 3000 })).url).port).toBe(String(port));
});
