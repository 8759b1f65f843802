import { expect, test } from 'vitest';
import { Browser, PASSWORD } from '../support/browser.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const tokenIn = (link) => new URL(link).hash.slice(1);
const accept = (link, username, browser = new Browser(berth)) =>
  browser.send('POST', '/v1/invites/accept', { token: tokenIn(link), username, password: PASSWORD });
const printedLink = () => /http\S+\/setup#\w+/.exec(berth.output)?.[0];
const stored = () =>
  JSON.stringify(
    ['invites', 'pairings', 'sign_ins', 'audit'].map((table) => berth.query(`SELECT * FROM ${table}`)),
  );

async function askToPair(username) {
  const device = new Browser(berth);
  const { status, body, headers } = await device.send('POST', '/v1/pairings', { username, name: 'tablet' });
  return {
    device,
    status,
    headers,
    ...body,
    claim: () => device.send('POST', '/v1/pairings/claim', { token: body.token }),
  };
}

test('the first-run link makes one admin, and is printed only while none can sign in', async () => {
  const stale = printedLink();
  await berth.admin.users.create({ username: 'keyless', role: 'admin' });
  await berth.stop();
  await berth.start();
  const link = printedLink();
  expect(link).toContain(`${berth.url}/setup#`);
  expect((await accept(stale, 'early')).status).toBe(404);
  expect((await accept(link, 'keyless')).status).toBe(409);

  const browsers = [new Browser(berth), new Browser(berth)];
  const replies = await Promise.all(browsers.map((browser) => accept(link, 'Boss', browser)));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 404]);
  const me = await browsers.find(({ cookie }) => cookie).send('GET', '/v1/me');
  expect(me.body).toMatchObject({
    user: { username: 'boss' },
    scopes: ['admin', 'approve'],
    signed_in: true,
  });
  expect(berth.output.split(tokenIn(link))).toHaveLength(2);

  await berth.stop();
  await berth.start();
  expect(printedLink()).toBeUndefined();
});

test('the last admin cannot be deleted, demoted or deactivated, even by two calls at once', async () => {
  const { users } = berth.admin;
  await users.update('keyless', { active: false });
  for (const removal of [
    () => users.delete('boss'),
    () => users.update('boss', { role: 'operator' }),
    () => users.update('boss', { active: false }),
  ])
    await expect(removal()).rejects.toMatchObject(refusal('conflict', 'last admin'));

  await users.update('keyless', { active: true });
  const both = await Promise.allSettled(
    ['boss', 'keyless'].map((name) => users.update(name, { role: 'operator' })),
  );
  expect(both.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  for (const name of ['boss', 'keyless']) await users.update(name, { role: 'admin' });
});

test('an invite carries its role and group, serves once, and is stored as a hash', async () => {
  const link = (
    await berth.cli(['invite', 'add', 'the child', '--role', 'viewer', '--group', 'restricted'])
  ).stdout.trim();
  expect((await berth.cli(['invite', 'list'])).stdout).toMatch(/the child +viewer +restricted/);
  expect(stored() + berth.output).not.toContain(tokenIn(link));
  expect((await accept(link, 'no good')).status).toBe(400);
  expect((await accept(link, 'kid')).body.user).toMatchObject({ role: 'viewer', group: 'restricted' });
  expect((await accept(link, 'twin')).status).toBe(404);
  await expect(berth.admin.invites.create({ group: 'restrictd' })).rejects.toMatchObject(
    refusal('not_found', 'restricted'),
  );
});

test('an invite ends when it is revoked, when it expires, and with the rights of its maker', async () => {
  const [revoked, expired] = [await berth.admin.invites.create(), await berth.admin.invites.create()];
  const orphan = (
    await (await new Browser(berth).signIn('boss')).send('POST', '/v1/invites', { role: 'admin' })
  ).body;
  expect((await berth.admin.invites.list()).invites).toHaveLength(3);
  await berth.admin.invites.revoke(revoked.id);
  berth.query(`UPDATE invites SET expires_at = '2001' WHERE id = '${expired.id}'`);
  await berth.admin.users.update('boss', { role: 'operator' });
  for (const { link } of [revoked, expired, orphan]) expect((await accept(link, 'late')).status).toBe(404);
});

test('a device is paired by its code, for the account that the admin names, for 30 days', async () => {
  const { device, code, token, expires_at, claim } = await askToPair('kid');
  expect(code).toMatch(/^[A-HJKMNP-Z2-9]{8}$/);
  expect(Math.round((Date.parse(expires_at) - Date.now()) / 600_000)).toBe(6);
  expect((await claim()).body).toEqual({ state: 'pending' });
  const { stdout } = await berth.cli(['device', 'pending']);
  expect(stdout).toMatch(/kid +tablet +127\.0\.0\.1/);
  expect(stdout).not.toContain(code);
  expect(stored() + berth.output).not.toContain(token);

  await expect(berth.admin.pairings.approve('boss', code)).rejects.toMatchObject(refusal('not_found'));
  const typed = code.toLowerCase().replace(/.{4}/, '$&-');
  expect((await berth.cli(['device', 'approve', 'Kid', typed])).stdout).toContain('Paired tablet');
  const { body } = await claim();
  expect(Math.round((Date.parse(body.expires_at) - Date.now()) / 86_400_000)).toBe(30);
  expect(await device.who()).toBe('kid');
  expect((await claim()).status).toBe(404);
  expect((await device.send('GET', '/v1/audit?event=device_paired')).body.entries).toMatchObject([
    { subject: 'kid', details: { name: 'tablet', via: 'cli' } },
  ]);

  const { sign_ins } = await berth.admin.signIns.list('kid');
  await berth.cli(['device', 'revoke', sign_ins.find(({ kind }) => kind === 'device').id]);
  expect(await device.who()).toBeUndefined();
});

test.each(['kid', 'no-such-user'])('three devices may wait to be %s', async (username) => {
  const asked = [];
  for (let count = 0; count < 4; count++) asked.push(await askToPair(username));
  expect(asked.map(({ status }) => status)).toEqual([201, 201, 201, 429]);
  expect(Number(asked[3].headers['retry-after'])).toBeGreaterThan(3000);
  for (const { id } of (await berth.admin.pairings.list()).pairings) await berth.admin.pairings.deny(id);
  expect((await asked[0].claim()).status).toBe(404);
});

test('an expired code cannot be approved, and signing out everywhere takes back an approval', async () => {
  const old = await askToPair('kid');
  berth.query("UPDATE pairings SET expires_at = '2001'");
  await expect(berth.admin.pairings.approve('kid', old.code)).rejects.toMatchObject(refusal('not_found'));

  const { code, claim } = await askToPair('kid');
  await berth.admin.pairings.approve('kid', code);
  await berth.cli(['user', 'sign-out', 'kid']);
  expect((await claim()).status).toBe(404);
});
