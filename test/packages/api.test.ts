import { beforeAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { cutOffNetwork, keptFiles, make } from './support.ts';

const berth = sharedBerth();
let ann: Member;

beforeAll(async () => {
  await cutOffNetwork(berth);
  ann = await berth.addUser();
  await make(
    ann,
    `deb libtool-a 1; deb tool 1.0 'Depends: libtool-a\\n'; deb tool 2.0 'Depends: libtool-a\\n'
    deb needy 1 'Depends: absent\\n'; deb broken 1 '' 'echo it broke; exit 1'
    deb slow 1 '' 'until [ -e /root/go ]; do sleep .1; done'; publish
    wheel demo 1.0 'Provides-Extra: more\\nRequires-Dist: addon; extra == "more"\\n'; wheel demo 2.0`,
  );
});

const specs = ({ packages }) => packages.map(({ kind, name, version }) => `${kind}:${name} ${version}`);

test('install honours pins, then outdated, update and remove follow', async () => {
  const { packages } = ann.client;
  const progress = [];
  const old = ['system:tool 1.0', 'pip:demo 1.0'];
  expect(
    specs(await packages.install(['pip:Demo<2', 'tool=1.0'], { onProgress: (line) => progress.push(line) })),
  ).toEqual(old);
  expect(progress).toEqual(
    expect.arrayContaining(['Setting up tool (1.0) ...', 'Successfully installed demo-1.0']),
  );
  expect(specs(await packages.list())).toEqual(old.toReversed());

  const had = [
    'pip:demo==1.*',
    'pip:wheel',
    'system:tool=1.*',
    'system:libtool-a',
    'system:demo',
    'system:awk',
  ];
  const lacked = ['pip:demo>1', 'pip:demo[more]', 'system:tool=2.0', 'system:needy', 'npm:left-pad'];
  expect(await packages.missing([...had, ...lacked])).toEqual({ missing: lacked });

  expect((await packages.outdated()).packages).toEqual([
    { kind: 'pip', name: 'demo', version: '1.0', latest: '2.0' },
    { kind: 'system', name: 'tool', version: '1.0', latest: '2.0' },
  ]);
  expect(specs(await packages.update('all'))).toEqual(['system:tool 2.0', 'pip:demo 2.0']);
  expect(await ann.sh('tool; demo')).toBe('tool 2.0\ndemo 2.0');

  await packages.remove(['tool', 'pip:demo']);
  expect(await packages.list()).toEqual({ packages: [], unrestored: [] });
  expect(await keptFiles(ann)).toEqual([]);
});

test.each([
  ['install', 'pip:nothing', 'unknown_package'],
  ['install', 'pip:demo==9', 'unknown_version'],
  ['install', 'to.l', 'unknown_package'],
  ['install', 'tool=9', 'unknown_version'],
  ['install', 'needy', 'dependency_conflict'],
  ['install', 'npm:left-pad', 'runtime_missing'],
  ['install', 'pip:--index-url=x', 'invalid_input'],
  ['install', 'github:cli/cli', 'forbidden'],
  ['update', 'pip:demo', 'not_found'],
  ['remove', 'tool', 'not_found'],
  ['remove', 'python3', 'conflict'],
])('%s %s is %s', async (verb, spec, code) => {
  await expect(ann.client.packages[verb]([spec])).rejects.toMatchObject({ code });
});

test('a plain request gets plain JSON, with the last lines of a failure', async () => {
  const post = (verb, spec) =>
    berth.fetch('POST', `/v1/packages/${verb}`, {
      body: JSON.stringify({ specs: [spec] }),
      headers: { 'x-berth-user': ann.name },
    });
  const failed = await post('install', 'broken');
  expect(failed.status).toBe(422);
  expect((await failed.json()).error).toMatchObject({
    code: 'build_failed',
    details: { output: expect.arrayContaining(['it broke']) },
  });
  expect(await (await post('install', 'libtool-a')).json()).toEqual({
    packages: [{ kind: 'system', name: 'libtool-a', version: '1' }],
  });
  expect(await (await post('remove', 'libtool-a')).json()).toEqual({ packages: [] });
});

test('operations take turns, their queue is bounded, and one that has begun outlives its caller', async () => {
  const { packages } = ann.client;
  const leaving = new AbortController();
  const onProgress = (line) => line.startsWith('Setting up slow') && leaving.abort();
  await expect(packages.install(['slow'], { signal: leaving.signal, onProgress })).rejects.toThrow('abort');

  const waiting = Array.from({ length: LIMITS.waitingPackageOperations + 1 }, () =>
    packages.remove(['slow']).then(
      () => 'removed',
      (error) => error.code,
    ),
  );
  expect(await Promise.race(waiting)).toBe('rate_limited');
  expect(await packages.missing(['slow=1'])).toEqual({ missing: ['system:slow=1'] });
  await ann.sh('touch go');
  expect(new Set(await Promise.all(waiting))).toEqual(new Set(['removed', 'not_found', 'rate_limited']));
});

test("the shell's own apt makes the package manager busy", async () => {
  const hold = `import fcntl, sys; lock = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(lock, fcntl.LOCK_EX); open("held", "w"); sys.stdin.read()`;
  const { process_id } = await ann.run(`sudo python3 -c '${hold}'`, { background: true });
  await ann.sh('until [ -e held ]; do sleep .1; done');
  await expect(ann.client.packages.install(['tool'])).rejects.toMatchObject(refusal('package_manager_busy'));
  await ann.tool('process', { action: 'kill', process_id });
});

test('the CLI installs, lists and explains a failure', async () => {
  const cli = (...args) => berth.cli(['package', ...args, '--user', ann.name]);
  expect(await cli('install', 'pip:demo==1.0')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('Successfully installed'),
  });
  expect((await cli('list', 'pip')).stdout).toMatch(/^PACKAGE +VERSION\npip:demo +1\.0\n$/);
  expect((await cli('runtimes')).stdout).toMatch(/python +3\.\d+.*node +not installed/s);
  expect(await cli('install', 'pip:nothing')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/No matching distribution.*berth: There is no package of that name/s),
  });
});

test('a source that does not answer is no unknown package, and no all-clear', async () => {
  await ann.client.packages.install(['pip:demo']);
  await ann.sh(`printf '[global]\\nindex-url = http://127.0.0.1:9/\\n' > .config/pip/pip.conf
    echo 'deb http://127.0.0.1:9/ ./' | sudo tee /etc/apt/sources.list.d/test.list`);
  const { packages } = ann.client;
  for (const ask of [
    () => packages.install(['pip:other']),
    () => packages.outdated('pip'),
    () => packages.install(['other']),
  ]) {
    await expect(ask()).rejects.toMatchObject(refusal('source_unavailable'));
  }
});

test('an index that fails is no all-clear, but one that lacks the package is', async () => {
  await ann.put(
    'index.py',
    `from http.server import *
class Index(BaseHTTPRequestHandler):
    def do_GET(self): self.send_error(int(self.path[1:4]))
HTTPServer(('127.0.0.1', 8123), Index).serve_forever()`,
  );
  await ann.sh(
    'python3 index.py >/dev/null 2>&1 & until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do sleep .05; done',
  );
  const outdated = async (...statuses) => {
    const [first, ...extra] = statuses.map((status) => `http://127.0.0.1:8123/${status}/`);
    await ann.put(
      '.config/pip/pip.conf',
      `[global]\nindex-url = ${first}\nextra-index-url = ${extra.join(' ')}\n`,
    );
    return ann.client.packages.outdated('pip');
  };
  await expect(outdated(503)).rejects.toMatchObject(refusal('source_unavailable'));
  expect(await outdated(200, 403, 404)).toEqual({ packages: [] });
});
