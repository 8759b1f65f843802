import { beforeAll, describe, expect, test } from 'vitest';
import { Browser, PASSWORD } from '../support/browser.ts';
import { sharedBerth } from '../support/fixtures.ts';

const PUBLIC = 'https://berth.example';
const APP = 'https://chat.example';
const credentials = { username: 'ann', password: PASSWORD };

describe('behind TLS', () => {
  const berth = sharedBerth({
    offline: true,
    env: {
      BERTH_PUBLIC_URL: `${PUBLIC}/`,
      BERTH_ALLOWED_HOSTS: 'Box.local',
      BERTH_ALLOWED_ORIGINS: `${APP}:443, tauri://localhost`,
      BERTH_TRUSTED_PROXIES: '127.0.0.0/8',
    },
  });
  const keyed = (headers = {}) => new Browser(berth, { authorization: `Bearer ${berth.key}`, ...headers });
  let ann: Browser;
  beforeAll(async () => {
    await berth.admin.users.create(credentials);
    ann = await new Browser(berth).signIn('ann');
  });

  test.each([
    ['berth.example', 200],
    ['BOX.local:7420', 200],
    ['localhost:9000', 200],
    ['192.168.1.20:7420', 200],
    ['[fd00::1]:7420', 200],
    ['rebound.example:7420', 403],
    ['127.0.0.1.rebound.example', 403],
    ['berth.example@rebound.example', 400],
  ])('a page under the name %s gives %i', async (host, status) => {
    expect(await new Browser(berth, { host }).status('GET', '/sign-in')).toBe(status);
  });

  test('an unknown name serves health checks and keys, and neither cookies nor sign-in', async () => {
    const host = 'berth_daemon:7420';
    expect(await new Browser(berth, { host }).status('GET', '/healthz')).toBe(200);
    expect(await keyed({ host }).status('GET', '/v1/users')).toBe(200);
    expect(await ann.status('GET', '/v1/me', undefined, { host })).toBe(403);
    expect(await keyed({ host, origin: undefined }).status('POST', '/v1/sign-in', credentials)).toBe(403);
    expect(await keyed({ host, origin: `http://${host}` }).status('GET', '/v1/users')).toBe(403);
  });

  test.each([
    undefined,
    'null',
    'http://127.0.0.1:1',
    'http://127.0.0.1',
    'http://berth.example',
    `${PUBLIC}:8443`,
    APP,
  ])('a cookie neither writes nor opens a socket from the origin %s', async (origin) => {
    expect(await ann.status('POST', '/v1/keys', { name: 'forged' }, { origin })).toBe(403);
    expect(
      await ann.status('GET', '/v1/me', undefined, { origin, connection: 'upgrade', upgrade: 'websocket' }),
    ).toBe(403);
  });

  test("a cookie writes from Berth's own origins, on a LAN too", async () => {
    for (const headers of [
      {},
      { origin: PUBLIC },
      { host: '192.168.1.20:7420', origin: 'http://192.168.1.20:7420' },
    ])
      expect(await ann.status('POST', '/v1/keys', { name: 'own' }, headers)).toBe(201);
  });

  test('another site cannot sign a browser in', async () => {
    for (const origin of [APP, 'https://other.example'])
      expect(await new Browser(berth, { origin }).status('POST', '/v1/sign-in', credentials)).toBe(403);
    expect(
      await new Browser(berth, { host: 'berth.example', origin: 'http://berth.example' }).status(
        'POST',
        '/v1/sign-in',
        credentials,
      ),
    ).toBe(403);
    expect(berth.logged('security.origin_refused')).not.toEqual([]);
  });

  test.each([
    ['passes Host on', { host: 'berth.example', origin: PUBLIC }],
    ['rewrites Host', { origin: PUBLIC }],
    [
      'forwards another name',
      {
        origin: 'https://box.local:8443',
        'x-forwarded-host': 'box.local:8443',
        'x-forwarded-proto': 'https',
      },
    ],
  ])('the cookie is secure behind a proxy that %s', async (_, headers) => {
    const browser = new Browser(berth, headers);
    const reply = await browser.send('POST', '/v1/sign-in', credentials);
    expect(reply.headers['set-cookie'][0]).toMatch(/^__Host-.*; Secure/);
    expect(await browser.status('GET', '/v1/me', undefined, { origin: undefined })).toBe(200);
    expect(await browser.status('POST', '/v1/sign-out')).toBe(200);
  });

  test('a cookie that plain HTTP could have planted does not count over TLS', async () => {
    expect(await ann.status('GET', '/v1/me', undefined, { host: 'berth.example' })).toBe(401);
  });

  test('a listed origin gets CORS for a key, its errors included, and never the cookie', async () => {
    const asked = { origin: APP, 'access-control-request-headers': 'authorization,x-berth-user' };
    const preflight = await new Browser(berth, asked).send('OPTIONS', '/v1/tools/read_file');
    expect(preflight).toMatchObject({
      status: 204,
      headers: {
        'access-control-allow-origin': APP,
        'access-control-allow-headers': 'authorization,x-berth-user',
      },
    });
    expect(preflight.headers).not.toHaveProperty('access-control-allow-credentials');
    const shared = { headers: { 'access-control-allow-origin': APP } };
    expect(await keyed({ origin: APP }).send('POST', '/v1/invites')).toMatchObject({
      status: 201,
      ...shared,
    });
    expect(await ann.send('GET', '/v1/me', undefined, { origin: APP })).toMatchObject({
      status: 401,
      ...shared,
    });
    for (const method of ['OPTIONS', 'GET']) {
      const { status, headers } = await keyed({ origin: 'https://other.example' }).send(method, '/v1/users');
      expect([status, headers['access-control-allow-origin']]).toEqual([403, undefined]);
    }
  });

  test("users' content is inert on every route, and pages run only Berth's own scripts", async () => {
    await berth.as('ann').files.upload('page.html', '<script>alert(1)</script>');
    for (const path of ['/v1/files/content?path=page.html', '/v1/files/zip?path=~', '/v1/keys', '/<b>']) {
      expect((await ann.send('GET', path)).headers).toMatchObject({
        'content-security-policy': 'sandbox',
        'x-content-type-options': 'nosniff',
        'cross-origin-resource-policy': 'same-origin',
      });
    }
    for (const path of ['/', '/setup', '/invite', '/sign-in', '/pair', '/approvals', '/approvals/x']) {
      const { headers, body } = await ann.send('GET', path);
      expect(headers['content-security-policy']).toMatch(
        /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      );
      expect(headers['content-security-policy']).toContain(`'nonce-${/nonce="(.+?)"/.exec(body)[1]}'`);
    }
    const [script] = /\/assets\/[\w-]+\.js/.exec((await ann.send('GET', '/')).body);
    expect((await ann.send('GET', script)).headers['content-type']).toContain('text/javascript');
    expect(await ann.status('GET', '/assets/..%2Findex.html')).toBe(404);
    expect((await berth.admin.invites.create()).link).toContain(`${PUBLIC}/invite#`);
  });

  test('a stranger may send only a small body', async () => {
    expect(await new Browser(berth).status('POST', '/v1/sign-in', { username: 'x'.repeat(20_000) })).toBe(
      413,
    );
  });
});

describe('with a low rate and no trusted proxy', () => {
  const berth = sharedBerth({ offline: true, env: { BERTH_REQUESTS_PER_SECOND: '3' } });

  async function firstRefusal(browser: Browser) {
    for (let count = 0; count < 20_000; count++) {
      const reply = await browser.send('GET', '/v1/me', undefined, {
        'x-forwarded-for': `192.0.2.${count % 250}`,
      });
      if (reply.status === 429) return reply;
    }
    return undefined;
  }

  test('a flood slows its own user, and a stranger slows neither members nor health checks', async () => {
    await berth.admin.users.create(credentials);
    const ann = await new Browser(berth, { 'x-forwarded-for': '192.0.2.1' }).signIn('ann');
    expect((await ann.send('GET', '/v1/sign-ins')).body.sign_ins).toMatchObject([{ address: '127.0.0.1' }]);
    for (const flood of [ann, new Browser(berth)]) {
      expect(await firstRefusal(flood)).toMatchObject({
        headers: { 'retry-after': '1' },
        body: { error: { code: 'rate_limited' } },
      });
      expect((await berth.fetch('GET', '/v1/me')).status).toBe(200);
      expect(await flood.status('GET', '/healthz')).toBe(200);
    }
  });
});
