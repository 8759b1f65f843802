import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { execaSync } from 'execa';
import { afterAll, afterEach, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { digest } from '../../src/core/digest.ts';
import type { Finding } from '../../src/runtime/doctor/findings.ts';
import { docker, labelled } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

// The real engine, through a client that first runs whatever the file `fault` holds.
const folder = mkdtempSync(join(tmpdir(), 'berth-test-'));
const setFault = (script: string) => writeFileSync(join(folder, 'fault'), script);
const real = execaSync('which', ['docker']).stdout;
writeFileSync(join(folder, 'docker'), `#!/bin/bash\n. ${folder}/fault\nexec ${real} "$@"\n`, { mode: 0o755 });
setFault('');
afterEach(() => setFault(''));
afterAll(() => rmSync(folder, { recursive: true }));

const berth = sharedBerth({ env: { PATH: `${folder}:${process.env.PATH}` } });

const NO_ENGINE = `export DOCKER_HOST=unix://${folder}/absent.sock`;
const TRIED = ['mounts', 'limits', 'live attach', 'network internet', 'network apart'];
const states = (findings: Finding[]) => Object.fromEntries(findings.map(({ name, state }) => [name, state]));
const allOk = (names: string[]) => Object.fromEntries(names.map((name) => [name, 'ok']));

test('the doctor sees through an engine that does less than it is asked, and leaves nothing behind', async () => {
  setFault(`[[ $* == *firewall.py* ]] && exit
    for word; do shift; case $word in
      --memory* | --cap-add=SYS_ADMIN) ;;
      *target=/media*) set -- "$@" "\${word%,*}" ;;
      *) set -- "$@" "\${word/enable_icc=false/enable_icc=true}" ;;
    esac; done`);
  const { findings } = await berth.admin.doctor();
  expect(states(findings)).toMatchObject({
    ...allOk(['permissions', 'locks', 'database', 'engine', 'image']),
    mounts: 'failure',
    limits: 'failure',
    'live attach': 'warning',
    'network internet': 'failure',
    'network apart': 'failure',
  });
  expect(findings.filter(({ state, fix }) => state !== 'ok' && !fix)).toEqual([]);
  expect(await labelled('container', berth.installation())).toEqual([]);
  expect(readdirSync(berth.dataDir).filter((name) => name.includes('doctor'))).toEqual([]);
});

test("the metrics count from the start, hold nobody's words, and need a key that can do nothing else", async () => {
  const member = await berth.addUser('zebra');
  await member.sh('true');
  await expect(member.tool('read_file', { path: 'zebra.txt' })).rejects.toMatchObject(refusal('not_found'));
  const { key } = await berth.admin.keys.create({ name: 'prometheus', scopes: ['metrics'] });
  const scraper = createClient({ url: berth.url, key });

  setFault(`echo "$1 $2" >> ${folder}/asked`);
  const text = await scraper.metrics();
  expect(readFileSync(join(folder, 'asked'), 'utf8')).toBe('image inspect\n');
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'berth_engine_up 1',
      'berth_computers{state="awake"} 1',
      'berth_tool_calls_total{tool="execute_cmd",outcome="ok"} 1',
      'berth_tool_calls_total{tool="read_file",outcome="not_found"} 1',
      'berth_http_requests_total{method="POST",route="/v1/tools/:name",status="404"} 1',
      'berth_security_events_total{event="security.key_created"} 1',
    ]),
  );
  expect(text).not.toMatch(new RegExp(`zebra|${member.id}|${berth.dataDir}`));
  for (const call of [scraper.status, scraper.folders.list, scraper.tools.list])
    await expect(call()).rejects.toMatchObject(refusal('forbidden', 'only read /metrics'));
});

test('the status puts failures first, and the metrics follow it there and back', async () => {
  setFault(NO_ENGINE);
  chmodSync(berth.dataDir, 0o755);
  const { stdout, exitCode } = await berth.cli(['status']);
  expect(stdout).toMatch(
    /^failure +engine[\s\S]*\nwarning +permissions.*\n +Fix: chmod 700[\s\S]*\nPeople +1 active/,
  );
  expect(exitCode).toBe(1);
  expect(await berth.admin.metrics()).toMatch(/check="engine",severity="failure"} 1[\s\S]*berth_engine_up 0/);

  setFault('');
  chmodSync(berth.dataDir, 0o700);
  expect(await berth.admin.metrics()).not.toMatch(/check="(engine|permissions)"|berth_engine_up 0/);
});

test("a service runs as the data folder's owner, and its unit holds no secret", async () => {
  const { stdout } = await berth.cli(['service', 'print']);
  expect(stdout).toContain(`\nUser=${userInfo().username}\n`);
  expect(stdout).toContain(`"--data-dir" "${berth.dataDir}" "serve"`);
  expect(stdout).not.toContain(berth.key);
});

test('after a crash the doctor tries everything by itself, and changes neither a file nor a container', async () => {
  const [container] = await labelled('container', berth.installation());
  await berth.stop('SIGKILL');
  const files = () =>
    readdirSync(berth.dataDir, { withFileTypes: true }).map((entry) =>
      entry.isFile() ? digest({ [entry.name]: readFileSync(join(berth.dataDir, entry.name)) }) : entry.name,
    );
  const before = files();
  const { stdout, exitCode } = await berth.cli(['doctor', '--json']);
  expect(states(JSON.parse(stdout).findings)).toMatchObject({
    daemon: 'failure',
    ...allOk(['permissions', 'locks', 'settings', 'database', 'master key', 'engine', 'image', ...TRIED]),
  });
  expect(exitCode).toBe(1);
  expect(files()).toEqual(before);
  expect(await docker('inspect', '--format={{.State.Status}}', container)).toBe('running');
});

test("it sees that a newer version has migrated only a user's database", async () => {
  setFault(NO_ENGINE);
  const [{ id }] = berth.query<{ id: string }>('SELECT id FROM users');
  const db = new Sqlite(join(berth.dataDir, 'users', id, 'user.db'));
  db.pragma('user_version = 999');
  db.close();
  expect((await berth.cli(['doctor'])).stdout).toMatch(
    new RegExp(`failure +database +users/${id}/user.db was written by a newer Berth .format 999`),
  );
});

test('with no engine either, it still finds what would stop a start', async () => {
  setFault(NO_ENGINE);
  writeFileSync(join(berth.dataDir, 'berth.yaml'), 'prot: 1');
  berth.query('PRAGMA user_version = 999');
  expect((await berth.cli(['doctor'])).stdout).toMatch(
    /failure +settings.*did you mean "port"[\s\S]*failure +database +system.db.*newer Berth[\s\S]*failure +engine.*\n +Fix:/,
  );
});
