import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { calling } from '../isolation/support.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ env: { BERTH_SCRUB_ADDRESSES: '203.0.113.7' } });
const TOKEN = `t${randomBytes(16).toString('hex')}`;
const SHAPED = `sk-${'Ab3'.repeat(10)}`;
const token = { kind: 'sensitive' as const, value: TOKEN, binaries: ['git'], hosts: ['git.test'] };
let ann: Member;
let bob: Member;

beforeAll(async () => {
  [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
  await ann.client.secrets.set('TOKEN', token);
  await ann.put('leaked', TOKEN);
});

async function keyOf(user: Member, scopes = []) {
  const { key } = await berth.admin.keys.create({ name: 'own', user: user.name, scopes });
  return { key, client: createClient({ url: berth.url, key }) };
}

describe('plain variables', () => {
  test("reach their owner's commands and nobody else's, as they change", async () => {
    const set = (value: string) => ann.client.secrets.set('DEMO_API_KEY', { kind: 'variable', value });
    const show = 'printf %s "$DEMO_API_KEY|$TOKEN"';
    for (const value of ['$(a) "b"\n€', SHAPED]) {
      await set(value);
      for (let n = 0; n < 2; n++) expect(await ann.sh(show)).toBe(`${value}|`);
    }
    expect(await bob.sh(show)).toBe('|');
    expect((await ann.run(show, { env: { DEMO_API_KEY: 'mine' } })).stdout).toBe('mine|');
    const { process_id, stdout } = await ann.run(show, { background: true });
    expect(stdout + (await ann.tool('process', { action: 'wait', process_id })).stdout).toBe(`${SHAPED}|`);
    await ann.client.secrets.delete('DEMO_API_KEY');
    expect(await ann.sh(show)).toBe('|');
  });

  test('stay out of a sandbox, as does run_with_secret', async () => {
    await ann.client.secrets.set('MINE', { kind: 'variable', value: 'here' });
    const boxed = calling(ann, { sandbox: 'on', conversation: 'one' });
    expect(await boxed.sh('echo "[$MINE]"')).toBe('[]');
    const clone = { binary: 'git', args: ['clone', 'https://git.test/a'] };
    await expect(boxed.tool('run_with_secret', clone)).rejects.toMatchObject(refusal('forbidden', 'sandbox'));
  });

  test('are in the shell that is started in advance', async () => {
    await bob.client.secrets.set('EARLY', { kind: 'variable', value: 'yes' });
    await bob.sh('true');
    const spares =
      'for p in $(pgrep -x bash); do grep -qzx EARLY=yes /proc/$p/environ && echo $p; done; true';
    await expect
      .poll(async () => (await bob.run(spares, { env: { EARLY: 'no' } })).stdout)
      .toMatch(/^\d+\n$/);
    const spare = (await bob.run(spares, { env: { EARLY: 'no' } })).stdout.trim();
    expect(await bob.sh('echo $$')).toBe(spare);
  });

  test.each([
    ['LD_PRELOAD', { kind: 'variable', value: 'x' }, 'not allowed'],
    ['git_ssh_command', token, 'not allowed'],
    ['SSH_CLIENT', { kind: 'variable', value: 'x' }, 'not allowed'],
    ['A', { ...token, value: ' e    \n' }, 'at least 6'],
    ['A B', token, 'letters'],
    ['A', { kind: 'x', value: 'x' }, '"sensitive"'],
    ['A', { kind: 'variable', value: 'a\0' }, 'NUL'],
    ['A', { kind: 'variable', value: 'é'.repeat(9000) }, 'at most'],
    ['A', { ...token, value: 'abc' }, 'at least 6'],
    ['A', { ...token, value: 'token1\nhost=x' }, 'one line'],
    ['A', { ...token, hosts: ['git.test/me'] }, 'expected a host'],
    ['A', { ...token, value: '-----BEGIN RSA PRIVATE KEY-----\nAAAA' }, "server's public key"],
  ])('%s with %j is refused', async (name, body, words) => {
    await expect(bob.client.secrets.set(name, body)).rejects.toMatchObject(refusal('invalid_input', words));
  });
});

test('only the person reveals a secret or changes its grant, and each try is audited', async () => {
  const [plain, person, other] = await Promise.all([
    keyOf(ann),
    keyOf(ann, ['approve']),
    keyOf(bob, ['approve']),
  ]);
  for (const { secrets } of [ann.client, plain.client]) {
    expect(JSON.stringify(await secrets.list())).not.toContain(TOKEN);
    await expect(secrets.reveal('TOKEN')).rejects.toMatchObject(refusal('forbidden', 'approve'));
    await expect(secrets.grant('TOKEN', { hosts: ['other.test'] })).rejects.toMatchObject(
      refusal('forbidden'),
    );
  }
  await expect(other.client.secrets.reveal('TOKEN')).rejects.toMatchObject(refusal('not_found'));
  expect(await person.client.secrets.grant('TOKEN', { agents: ['kid'] })).toMatchObject({
    hosts: ['git.test'],
    agents: ['kid'],
  });
  expect((await person.client.secrets.reveal('TOKEN')).value).toBe(TOKEN);
  const events = berth.query<{ event: string }>(`SELECT event FROM audit WHERE details LIKE '%"TOKEN"%'`);
  expect(events.map(({ event }) => event.replace('security.secret_', ''))).toEqual([
    'set',
    'refused',
    'refused',
    'granted',
    'revealed',
  ]);
});

describe('output', () => {
  async function live(command: string, onOutput = async (_text: string, _id: string) => {}) {
    const pieces = [];
    let id = '';
    for await (const event of ann.client.exec.stream({ command })) {
      if (event.type === 'start') id = event.process_id;
      else if (event.type === 'exit') return { bytes: Buffer.concat(pieces), notices: event.result.notices };
      else {
        pieces.push(event.data);
        await onOutput(Buffer.from(event.data).toString(), id);
      }
    }
  }

  test("is scrubbed of its reader's secrets alone, and files are not", async () => {
    const command = `echo ${TOKEN} ${SHAPED} 203.0.113.7; echo ${TOKEN} >&2`;
    const { text } = await ann.client.tools.call('execute_cmd', { command });
    expect(text).toBe('[REDACTED] [REDACTED] [SERVER_IP]\n[stderr]\n[REDACTED]\n[exit code 0]');
    expect(await bob.sh(command)).toBe(`${TOKEN} [REDACTED] [SERVER_IP]`);
    expect(await ann.get('leaked')).toBe(TOKEN);
    expect((await ann.tool('read_file', { path: 'leaked' })).content).toBe(TOKEN);
  });

  test('loses long hex only in a group with broad scrubbing', async () => {
    expect(await bob.sh('true | sha256sum')).toMatch(/^e3b0c442/);
    const child = await berth.addUser();
    await berth.admin.users.update(child.name, { group: 'restricted' });
    expect(await child.sh('true | sha256sum')).toBe('[REDACTED]  -');
  });

  test('shows no part of a secret at either side of a cut', async () => {
    const { stdout, truncated } = await ann.run('yes "$(cat leaked)" | head -5000');
    expect(truncated).toBe(true);
    expect([...new Set(stdout.trim().split('\n'))]).toEqual([
      '[REDACTED]',
      expect.stringContaining('middle is cut'),
    ]);
  });

  test('is scrubbed across the reads of a process', async () => {
    const started = await ann.run('printf "is "; head -c 16 leaked; touch half; read; tail -c +17 leaked', {
      background: true,
    });
    const { process_id } = started;
    await ann.sh('until [ -e half ]; do sleep .02; done');
    const pieces = [started, await ann.tool('process', { action: 'read', process_id })];
    pieces.push(await ann.tool('process', { action: 'write', process_id, input: '\n' }));
    pieces.push(await ann.tool('process', { action: 'wait', process_id }));
    // On a machine that stalls, the first half goes out before the second comes.
    expect(pieces.map(({ stdout }) => stdout).join('')).toMatch(
      new RegExp(`^is (${TOKEN.slice(0, 16)})?\\[REDACTED\\]$`),
    );
  });

  test('is scrubbed in a live stream, which still shows a prompt', async () => {
    const { bytes, notices } = await live(
      'printf "Go on? "; read; for c in $(fold -w1 leaked); do printf $c; done',
      async (text, id) => {
        if (text.endsWith('? ')) await ann.client.exec.write(id, Buffer.from('\n'));
      },
    );
    expect(bytes.toString()).toMatch(/^Go on\? \w{0,7}\[REDACTED\]$/);
    expect(notices).toEqual([expect.stringContaining('berth file get')]);
  });

  test('keeps every byte of an archive, and the offsets of one that holds a secret', async () => {
    await ann.sh(
      `mkdir a; head -c 3M /dev/urandom > a/noise; echo ${SHAPED} > a/sample; tar cf a.tar a; tar cf b.tar leaked`,
    );
    const clean = await live('cat a.tar');
    expect(clean.bytes.equals(readFileSync(join(ann.home, 'a.tar')))).toBe(true);
    expect(clean.notices).toEqual([]);
    expect((await live('cat b.tar')).bytes.toString('latin1')).toBe(
      readFileSync(join(ann.home, 'b.tar'), 'latin1').replace(TOKEN, '*'.repeat(TOKEN.length)),
    );
  });
});

test('the command line takes a value from standard input alone', async () => {
  const env = { BERTH_API_KEY: (await keyOf(bob, ['approve'])).key };
  const secret = (args: string, input = '') => berth.cli(['secret', ...args.split(' ')], { env, input });
  expect((await secret('set DB --for psql --host DB.test:5433', '\ufeffp@ss word\r\n')).stdout).toContain(
    'db.test:5433',
  );
  expect((await secret('reveal DB')).stdout).toBe('p@ss word\n');
  expect((await secret('list')).stdout).toMatch(/DB +sensitive +psql +db.test:5433 +assistant/);
  expect((await secret('set DB', 'value')).stderr).toContain('--plain');
  expect((await secret('set DB value --plain')).exitCode).toBe(2);
});

test('values outlast a rotation and a restart; a damaged row, or a lost key, costs nothing else', async () => {
  const { key } = await keyOf(ann, ['approve']);
  const file = join(berth.dataDir, 'master.key');
  const old = readFileSync(file);
  await expect(ann.client.secrets.rotateKey()).rejects.toMatchObject(refusal('forbidden'));
  expect((await berth.cli(['secret', 'rotate-key'])).exitCode).toBe(0);
  await berth.stop('SIGKILL');
  berth.query(`INSERT INTO secrets SELECT '${bob.id}', 'COPIED', sealed FROM secrets WHERE name = 'TOKEN'`);
  await berth.start();
  expect((await createClient({ url: berth.url, key }).secrets.reveal('TOKEN')).value).toBe(TOKEN);
  expect((await bob.client.secrets.list()).secrets).toContainEqual({ name: 'COPIED', kind: 'damaged' });

  await berth.stop('SIGKILL');
  writeFileSync(file, old);
  await expect(berth.start()).rejects.toThrow('forget-all');
  expect((await berth.cli(['secret', 'forget-all'])).exitCode).toBe(0);
  await berth.start();
  expect((await ann.client.secrets.list()).secrets).toEqual([]);
  expect(await ann.get('leaked')).toBe(TOKEN);
});
