import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { Browser, PASSWORD } from '../support/browser.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true, env: { BERTH_TRUSTED_PROXIES: '127.0.0.1' } });
const signIn = (name, password = PASSWORD) => new Browser(berth).signIn(name, password);
const attempt = (address, username, password) =>
  new Browser(berth, { 'x-forwarded-for': address }).send('POST', '/v1/sign-in', { username, password });

async function addPerson() {
  const member = await berth.addUser();
  await berth.admin.users.resetPassword(member.name, PASSWORD);
  return member;
}

/** Resolves once the command runs. */
async function startCommand(member, browser) {
  const reply = browser.send('POST', '/v1/tools/execute_cmd', { command: 'touch begun; sleep 600' });
  await member.sh('until rm begun; do sleep .02; done');
  return { reply };
}

test('a sign-in is its user, by a cookie that scripts cannot read and the box does not keep', async () => {
  const { name } = await addPerson();
  const browser = new Browser(berth);
  const { headers, body } = await browser.send('POST', '/v1/sign-in', {
    username: ` ${name.toUpperCase()} `,
    password: PASSWORD,
  });
  expect(headers['set-cookie']).toEqual([
    expect.stringMatching(/^berth-\w+=\w{32}; Max-Age=2592000; Path=\/; HttpOnly; SameSite=Strict$/),
  ]);
  expect((await browser.send('GET', '/v1/me')).body).toMatchObject({
    user: { username: name },
    scopes: ['approve'],
    signed_in: true,
  });
  const kept = JSON.stringify([
    body,
    berth.query('SELECT * FROM sign_ins'),
    berth.query('SELECT * FROM audit'),
    berth.output,
  ]);
  const { cookie } = browser;
  expect(kept).not.toContain(cookie.split('=')[1]);
  expect(kept).not.toContain(PASSWORD);

  expect((await browser.send('POST', '/v1/sign-out')).headers['set-cookie'][0]).toContain('Max-Age=0');
  expect(await new Browser(berth, { cookie }).who()).toBeUndefined();
});

test('a wrong password, an unknown name and an account with no password get the same answer', async () => {
  const [person, keyOnly] = [await addPerson(), await berth.addUser()];
  for (const name of [person.name, 'typed-my-password', keyOnly.name]) {
    expect(await attempt('192.0.2.1', name, 'wrong')).toMatchObject({
      status: 401,
      body: { error: { message: 'The username or the password is wrong.' } },
    });
  }
  const { entries } = (await (await signIn(person.name)).send('GET', '/v1/audit?event=sign_in_failed')).body;
  expect(entries).toMatchObject([{ subject: person.name, details: { address: '192.0.2.1' } }]);
  expect(berth.output).not.toContain('typed-my-password');
});

test('guessing is stopped for a whole IPv6 /64, and its victim still gets in', async () => {
  const { name } = await addPerson();
  const guesses = await Promise.all(
    [1, 2, 3, 4, 5, 6, 7].map((host) => attempt(`2001:db8::${host}`, name, 'wrong')),
  );
  expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429]);
  // What the client claims before the proxy's own entry does not count.
  const refused = await attempt('192.0.2.9, 2001:db8::99', name, PASSWORD);
  expect(refused.status).toBe(429);
  expect(refused.headers['retry-after']).toBe(String(refused.body.error.details.retry_after));
  for (let count = 0; count < 7; count++)
    expect((await attempt('2001:db8:0:1::1', name, PASSWORD)).status).toBe(200);
});

test('a login reconciles the container', async () => {
  const person = await addPerson();
  const container = await person.containerId();
  await docker('update', '--pids-limit=999', container);
  await signIn(person.name);
  await expect.poll(() => docker('inspect', '--format={{.HostConfig.PidsLimit}}', container)).toBe('1024');
});

test("signing out everywhere ends every browser and its commands, and nobody else's", async () => {
  const [person, other] = [await addPerson(), await addPerson()];
  const [phone, laptop, spared] = [
    await signIn(person.name),
    await signIn(person.name),
    await signIn(other.name),
  ];
  const { sign_ins } = (await laptop.send('GET', '/v1/sign-ins')).body;
  expect(sign_ins.map(({ current }) => current)).toEqual([true, false]);
  expect(await spared.status('DELETE', `/v1/sign-ins/${sign_ins[0].id}`)).toBe(404);
  expect(await spared.status('DELETE', `/v1/sign-ins?user=${person.name}`)).toBe(403);

  const { reply } = await startCommand(person, phone);
  expect((await laptop.send('DELETE', '/v1/sign-ins')).body).toEqual({ ended: 2 });
  expect((await reply).status).toBe(401);
  expect([await phone.who(), await laptop.who(), await spared.who()]).toEqual([
    undefined,
    undefined,
    other.name,
  ]);
});

test('a sign-in that expires ends its open request', async () => {
  const person = await addPerson();
  const browser = await signIn(person.name);
  await person.sh('true');
  berth.query(`UPDATE sign_ins SET expires_at = '${new Date(Date.now() + 1500).toISOString()}'`);
  expect(await browser.status('POST', '/v1/tools/execute_cmd', { command: 'sleep 600' })).toBe(401);
});

test('deactivation ends sign-ins for good', async () => {
  const person = await addPerson();
  const browser = await signIn(person.name);
  const { reply } = await startCommand(person, browser);
  await berth.admin.users.update(person.name, { active: false });
  expect((await reply).body.error).toBeDefined();
  await expect(signIn(person.name)).rejects.toThrow('deactivated');
  await berth.admin.users.update(person.name, { active: true });
  expect(await browser.who()).toBeUndefined();
  const { entries } = (await (await signIn(person.name)).send('GET', '/v1/audit?event=user_changed')).body;
  expect(entries.map(({ details }) => details.active)).toEqual(['false → true', 'true → false']);
});

test('changing a password needs the old one, and signs the other browsers out', async () => {
  const { name } = await addPerson();
  const [here, there] = [await signIn(name), await signIn(name)];
  const password = 'città e più';
  expect(await here.status('PUT', '/v1/me/password', { current_password: 'wrong', password })).toBe(403);
  expect(await here.status('PUT', '/v1/me/password', { current_password: PASSWORD, password })).toBe(200);
  expect([await here.who(), await there.who()]).toEqual([name, undefined]);
  await expect(signIn(name)).rejects.toThrow('wrong');
  expect(await (await signIn(name, password.normalize('NFD'))).who()).toBe(name);
});

test("an agent's key cannot give its owner a first password, and so sign in", async () => {
  const { key } = await berth.admin.keys.create({ name: 'agent', user: (await berth.addUser()).name });
  await expect(createClient({ url: berth.url, key }).changePassword('', PASSWORD)).rejects.toMatchObject(
    refusal('conflict', 'admin'),
  );
});

test('reset-password on the box signs the person out, and tells them', async () => {
  const { name } = await addPerson();
  const before = await signIn(name);
  const { stdout } = await berth.cli(['user', 'reset-password', name]);
  expect(await before.who()).toBeUndefined();
  const after = await signIn(name, stdout.trim().split(' ').pop());
  expect((await after.send('GET', '/v1/audit?event=password_reset')).body.entries[0]).toMatchObject({
    subject: name,
    details: { via: 'cli' },
  });
  await berth.cli(['user', 'reset-password', name, '--password-stdin'], { input: 'from a file\r\n' });
  expect(await (await signIn(name, 'from a file')).who()).toBe(name);
});
