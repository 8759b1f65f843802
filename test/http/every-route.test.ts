import { beforeAll, expect, test } from 'vitest';
import { Browser, PASSWORD } from '../support/browser.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { CALLERS, WHO_MAY } from './who-may.ts';

// At this level the daemon logs its router's own table.
const berth = sharedBerth({ env: { BERTH_LOG_LEVEL: 'debug' } });
const browsers = new Map<string, Browser>();

/** Who may change a package depends on its kind, so those routes need a well-formed body. */
const bodyFor = (route: string) =>
  route.startsWith('POST /v1/packages/') ? { specs: ['pip:absent'] } : undefined;

/** These would go to a registry or start containers, so only their refusals are tried here. */
const COSTLY = [
  'POST /v1/doctor',
  'POST /v1/image/refresh',
  'POST /v1/snapshots',
  'POST /v1/backup/snapshot',
  'POST /v1/packages/install',
  'POST /v1/packages/update',
  'GET /v1/packages/outdated',
];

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
  return browser.status(method, pattern.replace(':scope', 'mine').replace(/:\w+/g, 'absent'), bodyFor(route));
}

test('every registered route lets in those whom it should, and nobody else', async () => {
  const [{ routes }] = berth.logged('routes');
  expect([...WHO_MAY.keys()].filter((route) => !routes.includes(route))).toEqual([]);

  const wrong = [];
  for (const route of routes) {
    const allowed = WHO_MAY.get(route);
    for (const caller of CALLERS) {
      if (COSTLY.includes(route) && allowed.includes(caller)) continue;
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
