import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';
import { OpenWebUi } from './support.ts';

const berth = sharedBerth({ env: { BERTH_ALLOWED_ORIGINS: 'http://chat.test' } });
let member: Member;
let ui: OpenWebUi;

const as = ({ name }: Member) => new OpenWebUi(berth, { 'x-berth-user': name });
const textOf = ({ output }) => output.map(({ data }) => data).join('');
const refused = (http: number, words = '') => ({ http, detail: expect.stringContaining(words) });

beforeAll(async () => {
  member = await berth.addUser();
  ui = as(member);
});

test('discovery makes no account, and the first tool call does', async () => {
  const { key } = JSON.parse((await berth.cli(['connect', 'open-webui', '--json'])).stdout);
  const app = new OpenWebUi(berth, { authorization: `Bearer ${key}` });
  const newcomer = app.with({ 'x-user-id': 'one' });
  for (const caller of [app, app.with({ 'x-user-id': 'system' }), newcomer]) {
    expect(await caller.json('GET', '/api/v1/policies')).toEqual(refused(404));
    expect((await caller.json('GET', '/api/config')).features).toEqual({
      terminal: true,
      notebooks: false,
      system: true,
    });
    expect((await caller.json('GET', '/openapi.json')).paths).toHaveProperty(['/execute', 'post']);
    expect((await caller.json('GET', '/system')).prompt).toContain('run_command');
    expect(await caller.json('GET', '/files/cwd')).toEqual({ cwd: '/root', home: '/root' });
  }
  expect(await app.with({ 'x-user-id': 'system' }).tool('list_files')).toEqual(refused(400, 'did not fill'));
  expect(await app.with({ authorization: 'Bearer wrong' }).json('GET', '/api/config')).toEqual(refused(401));
  const users = async () => (await berth.admin.appUsers.list({ app: 'open-webui' })).users;
  expect(await users()).toEqual([]);
  expect((await newcomer.tool('list_files')).dir).toBe('/root');
  expect(await users()).toMatchObject([{ id: 'one' }]);
});

test('each argument in the spec has the plain type that Open WebUI reads', async () => {
  const operations = await ui.operations();
  const parameters = operations.flatMap((operation) => operation.parameters);
  expect(parameters.filter(({ schema }) => typeof schema.type !== 'string')).toEqual([]);
  expect(
    operations.find(({ operationId }) => operationId === 'grep_search').parameters.slice(0, 4),
  ).toMatchObject([
    { name: 'query', required: true },
    { name: 'regex', required: false, schema: { type: 'boolean', description: expect.any(String) } },
    { name: 'case_insensitive' },
    { name: 'include', schema: { type: 'array', items: { type: 'string' } } },
  ]);
  expect(operations[0].requestBody.content['application/json'].schema.required).toEqual(['command']);
});

test('a command outlives its wait, takes input, and is read by offset', async () => {
  const quick = await ui.tool('run_command', {
    command: 'echo $A; echo no >&2; exit 3',
    env: { A: 'yes' },
    cwd: null,
    wait: null,
  });
  expect(quick).toMatchObject({ status: 'done', exit_code: 3, next_offset: 2, truncated: false });
  expect(quick.output).toEqual([
    { type: 'stdout', data: 'yes\n' },
    { type: 'stderr', data: 'no\n' },
  ]);

  const { id: process_id, status } = await ui.tool('run_command', { command: 'echo first; cat', wait: 0.05 });
  expect(status).toBe('running');
  const read = (more = {}) => ui.tool('get_process_status', { process_id, ...more });
  await expect.poll(async () => textOf(await read())).toBe('first\n');
  expect(await ui.tool('send_process_input', { process_id, input: 'second\n' })).toEqual({ status: 'ok' });
  await expect.poll(async () => textOf(await read({ offset: 1 }))).toBe('second\n');
  expect(await read({ tail: 1 })).toMatchObject({ truncated: true, output: [{ data: 'second\n' }] });
  expect(await as(await berth.addUser()).tool('get_process_status', { process_id })).toEqual(refused(404));

  expect(await ui.json('DELETE', `/execute/${process_id}?force=True`, { process_id })).toEqual({
    status: 'killed',
  });
  expect(await ui.tool('list_processes')).toMatchObject([
    { status: 'done' },
    { id: process_id, status: 'killed' },
  ]);
  const long = await ui.tool('run_command', { command: 'seq 100000' });
  expect(long.truncated).toBe(true);
  expect(await member.sh(`tail -1 ${long.log_path}`)).toBe('100000');
});

test('each chat has its own working directory, and memory stays where it is', async () => {
  const chat = ui.with({ 'x-session-id': 'one' });
  expect(await chat.json('POST', '/files/cwd', { path: 'work' })).toEqual(refused(404));
  await chat.json('POST', '/files/mkdir', { path: 'work' });
  expect(await chat.json('POST', '/files/cwd', { path: 'work' })).toEqual({ cwd: '/root/work' });
  expect(textOf(await chat.tool('run_command', { command: 'pwd' }))).toBe('/root/work\n');
  expect(await chat.tool('write_file', { path: 'a.txt', content: 'é' })).toEqual({
    path: '/root/work/a.txt',
    size: 2,
  });
  // The container is not asked, so it is not woken.
  expect((await ui.json('POST', '/files/cwd', { path: '/tmp/absent' })).cwd).toBe('/tmp/absent');
  expect((await ui.with({ 'x-session-id': 'two' }).json('GET', '/files/cwd')).cwd).toBe('/root');

  await chat.tool('write_file', { path: 'user-memory/index.md', content: 'Allergic to walnuts.' });
  expect((await chat.tool('memory_search', { query: 'walnut' })).hits).toMatchObject([
    { path: 'user-memory/index.md' },
  ]);
  const { key } = await berth.admin.keys.create({ name: 'browser', user: member.name });
  const personal = new OpenWebUi(berth, { authorization: `Bearer ${key}` });
  expect((await personal.json('GET', '/system')).prompt).not.toContain(member.name);
  const fromPage = await personal.with({ origin: 'http://chat.test' }).raw('GET', '/system');
  expect(fromPage.headers.get('access-control-allow-origin')).toBe('http://chat.test');
  expect((await fromPage.json()).prompt).toContain(member.name);
});

test('a file is read whole or refused, never cut without a word', async () => {
  const long = 'line\n'.repeat(30_000);
  await member.put('long.txt', long);
  expect(await ui.tool('read_file', { path: 'long.txt' })).toEqual({
    path: '/root/long.txt',
    total_lines: 30_000,
    content: long,
  });
  expect((await ui.tool('read_file', { path: 'long.txt', start_line: 2, end_line: 3 })).content).toBe(
    'line\nline\n',
  );
  expect((await ui.tool('read_file', { path: 'long.txt', start_line: 2 })).truncated).toBe(true);
  await member.put('huge.txt', long.repeat(10));
  expect(await ui.tool('read_file', { path: 'huge.txt' })).toEqual(refused(413, 'start_line'));
  await member.put('a.bin', Buffer.from([0, 1, 2, 0, 255]));
  expect(await ui.tool('read_file', { path: 'a.bin' })).toEqual(refused(415));
  const gif = Buffer.from('GIF89a\x01\0\x01\0\0\0\0;', 'latin1');
  await member.put('a.gif', gif);
  const image = await ui.raw('GET', '/files/read?path=a.gif');
  expect([image.headers.get('content-type'), Buffer.from(await image.arrayBuffer())]).toEqual([
    'image/gif',
    gif,
  ]);
  expect(await ui.tool('display_file', { path: 'a.gif' })).toEqual({ path: '/root/a.gif', exists: true });
  expect((await ui.tool('display_file', { path: 'absent' })).exists).toBe(false);
});

test('replacements keep to their lines and to CRLF, and are all or nothing', async () => {
  await member.put('crlf.txt', 'x\r\nx\r\nx\r\ny y\r\n');
  const replace = (...replacements) => ui.tool('replace_file_content', { path: 'crlf.txt', replacements });
  const second = { target: 'x', replacement: 'a\nb', start_line: 2, end_line: 2, allow_multiple: null };
  expect(await replace(second, { target: 'y', replacement: '' })).toEqual(refused(400, 'allow_multiple'));
  expect(await replace({ ...second, target: 'y' })).toEqual(refused(400, 'start_line'));
  await replace(second, { target: 'y', replacement: 'z', allow_multiple: true });
  expect(await member.get('crlf.txt')).toBe('x\r\na\r\nb\r\nx\r\nz z\r\n');

  const filler = 'x'.repeat(300_000);
  await member.put('crlf.txt', `${filler}<0>`);
  await replace(...Array.from({ length: 100 }, (_, n) => ({ target: `<${n}>`, replacement: `<${n + 1}>` })));
  expect((await member.get('crlf.txt')).replace(filler, '')).toBe('<100>');
});

test('searches and listings answer in the shapes of the dialect', async () => {
  await member.sh(
    'mkdir -p s/lib s/skip; cd s; echo "A.b" | tee a.py lib/b.js c.md skip/d.py; echo A.b >> a.py; ln -s lib link',
  );
  const grep = { query: 'a.b', path: 's', regex: false, case_insensitive: true, include: ['a.*', '*.js'] };
  expect((await ui.tool('grep_search', grep)).matches[1]).toEqual({
    file: '/root/s/a.py',
    line: 2,
    content: 'A.b',
  });
  expect((await ui.tool('grep_search', { ...grep, match_per_line: false })).matches).toEqual([
    { file: '/root/s/a.py' },
    { file: '/root/s/lib/b.js' },
  ]);
  const glob = (more) => ui.tool('glob_search', { pattern: '*', path: 's', ...more });
  expect((await glob({ pattern: '*.{py,js}', exclude: ['skip'] })).matches).toMatchObject([
    { path: 'a.py', size: 8 },
    { path: 'lib/b.js' },
  ]);
  expect(await glob({ type: 'directory', max_results: 1 })).toMatchObject({
    matches: [{ path: 'lib' }],
    truncated: true,
  });
  const { entries } = await ui.tool('list_files', { directory: 's' });
  expect(entries.map(({ name, type }) => `${name} ${type}`)).toEqual([
    'a.py file',
    'c.md file',
    'lib directory',
    'link directory',
    'skip directory',
  ]);
  expect(Math.abs(entries[0].modified - Date.now() / 1000)).toBeLessThan(3600);
  expect((await ui.tool('list_files', { directory: '/' })).entries).toContainEqual(
    expect.objectContaining({ name: 'root' }),
  );
});

test('the sidebar uploads, serves, zips, moves and deletes', async () => {
  const form = new FormData();
  form.append('file', new Blob(['<p>hi', Buffer.alloc(300_000, ' ')]), 'città 1.html');
  const path = '/root/up/città 1.html';
  expect(await (await ui.raw('POST', '/files/upload?directory=up', form)).json()).toEqual({
    path,
    size: 300_005,
  });
  const torn = '--b\r\nContent-Disposition: form-data; name="file"; filename="città 1.html"\r\n\r\nhalf';
  for (const type of ['multipart/form-data; boundary=b', 'text/plain'])
    expect((await ui.raw('POST', '/files/upload?directory=up', torn, { 'content-type': type })).status).toBe(
      400,
    );
  expect((await ui.raw('POST', '/files/upload?directory=docs', form)).status).toBe(403);

  const page = await ui.raw('GET', `/files/serve${path}`);
  expect(Object.fromEntries(page.headers)).toMatchObject({
    'content-type': 'text/html',
    'content-security-policy': 'sandbox allow-scripts',
  });
  expect(await page.text()).toHaveLength(300_005);
  expect(await (await ui.raw('GET', `/files/view?path=${path}`)).text()).toHaveLength(300_005);

  await member.put('one.txt', '1');
  const archive = await ui.raw('POST', '/files/archive', JSON.stringify({ paths: ['/root/up', 'one.txt'] }));
  expect(archive.headers.get('content-disposition')).toContain('filename="download.zip"');
  await member.put('/tmp/a.zip', await archive.arrayBuffer());
  expect(
    await member.sh(`python3 -c "import zipfile; print(*zipfile.ZipFile('/tmp/a.zip').namelist(), sep=',')"`),
  ).toBe('up/,up/città 1.html,one.txt');

  expect(await ui.json('POST', '/files/move', { source: 'one.txt', destination: 'up' })).toEqual(
    refused(409),
  );
  await ui.json('POST', '/files/move', { source: 'one.txt', destination: 'up/two.txt' });
  expect(readFileSync(join(member.home, 'up/two.txt'), 'utf8')).toBe('1');
  expect(await ui.json('DELETE', '/files/delete?path=up')).toEqual({ path: '/root/up', type: 'directory' });
  expect(await ui.tool('list_files', { directory: 'up' })).toEqual(refused(404));
});

test("a group's rules hold for tools and for the sidebar", async () => {
  const limited = await memberOf(berth, {
    rules: [
      { effect: 'deny', path: 'private', surface: 'terminal' },
      { effect: 'deny', tool: 'process' },
    ],
  });
  await limited.put('private/a.txt', 'secret');
  const theirs = as(limited);
  for (const route of ['read?path=', 'view?path=', 'serve/root/', 'display?path='])
    expect(await theirs.json('GET', `/files/${route}private/a.txt`)).toEqual(refused(403, 'security group'));
  expect(await theirs.json('POST', '/files/archive', { paths: ['private'] })).toEqual(refused(403));
  expect(await theirs.json('DELETE', '/files/delete?path=private')).toEqual(refused(403));
  expect(await theirs.tool('list_processes')).toEqual(refused(403));
  expect(textOf(await theirs.tool('run_command', { command: 'echo ran' }))).toBe('ran\n');
});
