import { beforeAll, expect, test } from 'vitest';
import { Browser, PASSWORD } from '../support/browser.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { CALLERS, WHO_MAY } from './who-may.ts';

// At this level the daemon logs its router's own table.
const berth = sharedBerth({ env: { BERTH_LOG_LEVEL: 'debug' } });
const browsers = new Map<string, Browser>();

/** These decide who may only once they have read the request, so it has to be a well-formed one. */
const WELL_FORMED = {
  'POST /v1/skills': { path: '/v1/skills?scope=mine' },
  'POST /v1/packages/install': { json: { packages: ['github:'] } },
};

beforeAll(async () => {
  const keyed = async (request, headers = {}) => {
    const { key } = await berth.admin.keys.create({ name: 'walk', ...request });
    return new Browser(berth, { authorization: `Bearer ${key}`, origin: undefined, ...headers });
  };
  for (const role of ['viewer', 'operator', 'admin']) {
    await berth.admin.users.create({ username: role, role, password: PASSWORD });
    browsers.set(`${role} key`, await keyed({ user: role, scopes: role === 'admin' ? ['admin'] : [] }));
    browsers.set(`${role} cookie`, await new Browser(berth).signIn(role));
  }
  browsers.set('nobody', new Browser(berth));
  browsers.set("admin's plain key", await keyed({ user: 'admin' }));
  browsers.set(
    'acting key',
    await keyed({ scopes: ['admin', 'approve', 'act_for_any_user'] }, { 'x-berth-user': 'admin' }),
  );
});

async function statusFor(caller: string, route: string): Promise<number> {
  const browser = browsers.get(caller);
  // An earlier route may have signed it out.
  if (caller.endsWith('cookie') && !(await browser.who())) await browser.signIn(caller.split(' ')[0]);
  const [method, pattern] = route.split(' ');
  const { path = pattern.replace(':scope', 'mine').replace(/:\w+/g, 'absent'), json } =
    WELL_FORMED[route] ?? {};
  return browser.status(method, path, json);
}

test('every registered route lets in those whom it should, and nobody else', async () => {
  const [{ routes }] = berth.logged('routes');
  expect(routes).toEqual(expect.arrayContaining([...WHO_MAY.keys()]));

  const wrong = [];
  for (const route of routes) {
    const allowed = route.startsWith('GET /assets/') ? CALLERS : WHO_MAY.get(route);
    for (const caller of CALLERS) {
      // A refresh builds for minutes; the image's own tests make one.
      if (route === 'POST /v1/image/refresh' && allowed.includes(caller)) continue;
      const status = await statusFor(caller, route);
      const admitted = ![401, 403].includes(status);
      const changedAsViewer = caller.startsWith('viewer') && !route.startsWith('GET') && status < 300;
      const right = allowed
        ? admitted === allowed.includes(caller)
        : !(caller === 'nobody' ? admitted : changedAsViewer);
      if (!right || status === 500 || status === 429) wrong.push(`${route} gives ${status} to ${caller}`);
    }
  }
  expect(wrong).toEqual([]);
  expect(berth.logged('security.access_denied')).toContainEqual(expect.objectContaining({ actor: 'viewer' }));
});
