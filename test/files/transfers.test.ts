import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const bytesOf = async (reply) => Buffer.from(await (await reply).arrayBuffer());
let ann: Member;

beforeAll(async () => {
  ann = await berth.addUser();
});

describe.each(['~', '/tmp'])('in %s', (place) => {
  test.each([0, 20_000, 100_000_000])('%i bytes go up and come down unchanged', async (size) => {
    const bytes = randomBytes(size);
    await ann.put(`${place}/blob`, bytes);
    expect(await ann.sh(`sha256sum < ${place}/blob`)).toBe(`${sha256(bytes)}  -`);
    expect(sha256(await bytesOf(ann.client.files.download(`${place}/blob`)))).toBe(sha256(bytes));
  });

  test('ranges are served, and only of the version that was asked for', async () => {
    const { etag } = await ann.client.files.upload(`${place}/digits`, '0123456789');
    const get = (headers) => ann.client.files.download(`${place}/digits`, { headers });
    const part = await get({ range: 'bytes=2-4', 'if-range': etag });
    expect([part.status, part.headers.get('content-range'), await part.text()]).toEqual([
      206,
      'bytes 2-4/10',
      '234',
    ]);
    expect(await (await get({ range: 'bytes=-2' })).text()).toBe('89');
    expect(await (await get({ range: 'bytes=2-4', 'if-range': '"old"' })).text()).toBe('0123456789');
    await expect(get({ range: 'bytes=10-' })).rejects.toMatchObject({ status: 416 });
    await expect(get({ 'if-match': '"old"' })).rejects.toMatchObject({ status: 412 });
    expect((await get({ 'if-none-match': etag })).status).toBe(304);
  });

  test("If-Match keeps an upload from replacing somebody's change", async () => {
    const path = `${place}/draft`;
    const put = (body, headers) => ann.client.files.upload(path, body, { headers });
    const first = await put('one', { 'if-none-match': '*' });
    await expect(put('two', { 'if-none-match': '*' })).rejects.toMatchObject(refusal('precondition_failed'));
    const second = await put('two', { 'if-match': first.etag });
    await ann.sh(`printf 'by the shell' > ${path}`);
    await expect(put('three', { 'if-match': second.etag })).rejects.toMatchObject(
      refusal('precondition_failed'),
    );
    expect(await ann.get(path)).toBe('by the shell');
  });
});

test.each([
  ['~/old', () => readdirSync(join(ann.home, '../staging')).length],
  ['/tmp/old', async () => Number(await ann.sh('ls -A /tmp | grep -c ^.berth-.*tmp || true'))],
])('an aborted upload to %s leaves the old file', async (path, unfinished) => {
  await ann.put(path, 'old');
  const [body, hangUp] = [new PassThrough(), new AbortController()];
  const upload = ann.client.files.upload(path, body, { signal: hangUp.signal });
  body.write(randomBytes(200_000));
  await expect.poll(unfinished).toBe(1);
  expect(await ann.get(path)).toBe('old');
  hangUp.abort();
  await expect(upload).rejects.toThrow();
  await expect.poll(unfinished).toBe(0);
  expect(await ann.get(path)).toBe('old');
});

test.each([
  ['a resumed upload', { 'content-range': 'bytes 3-6/7' }, 'resumed'],
  ['a form', { 'content-type': 'multipart/form-data; boundary=x' }, 'form'],
  ['a compressed body', { 'content-encoding': 'gzip' }, 'Content-Encoding'],
])('%s never passes for the file', async (_, headers, words) => {
  await ann.put('whole', 'old');
  await expect(ann.client.files.upload('whole', 'rest', { headers })).rejects.toMatchObject(
    refusal('invalid_input', words),
  );
  expect(await ann.get('whole')).toBe('old');
});

test('an upload holds up neither making its folder nor emptying the trash', async () => {
  const body = new PassThrough();
  const upload = ann.client.files.upload('album/slow', body);
  body.write('first');
  await expect.poll(() => readdirSync(join(ann.home, '../staging'))).toHaveLength(1);
  expect(await ann.client.files.makeFolder('album')).toEqual({ path: 'album' });
  expect(await ann.client.trash.empty()).toEqual({ erased: 0 });
  body.end();
  expect(await upload).toMatchObject({ size: 5 });
});

test('a download is an attachment with its own name, and never a page', async () => {
  await ann.put('报告 é.html', '<script>1</script>');
  const { headers } = await ann.client.files.download('报告 é.html');
  expect(headers.get('content-disposition')).toMatch(
    /^attachment; .*UTF-8''%E6%8A%A5%E5%91%8A%20%C3%A9\.html$/,
  );
  expect(headers.get('content-security-policy')).toBe('sandbox');
});

test('a ZIP keeps names, bytes, modes and empty folders, and follows no link', async () => {
  const bytes = randomBytes(300_000);
  await ann.put('tree/deep/报告 é.pdf', bytes);
  await ann.client.files.makeFolder('tree/empty');
  await ann.sh('cd tree; echo true > run; chmod 755 run; ln -s /etc/passwd link; mkfifo pipe');
  await ann.put('tree.zip', await bytesOf(ann.client.files.zip('tree')));
  const script = `
import hashlib, json, zipfile
with zipfile.ZipFile('tree.zip') as z:
    print(json.dumps({i.filename: [oct(i.external_attr >> 16), hashlib.sha256(z.read(i)).hexdigest()] for i in z.infolist()}))`;
  expect(JSON.parse((await ann.run('python3', { stdin: script })).stdout)).toEqual({
    'deep/': expect.anything(),
    'deep/报告 é.pdf': ['0o100644', sha256(bytes)],
    'empty/': expect.anything(),
    run: ['0o100755', sha256('true\n')],
  });
});

test('a branch that is too deep is passed over and named by a search, and refuses a ZIP', async () => {
  await ann.sh(`mkdir -p work/pit/${'d/'.repeat(260)} && touch work/tea.md`);
  const notices = [expect.stringMatching(/256 levels deep.*"work\/pit"/)];
  const entries = [{ path: 'work/tea.md' }];
  expect(await ann.client.files.find({ name: 'tea', path: 'work' })).toMatchObject({ entries, notices });
  expect(await ann.tool('list_files', { path: 'work', glob: '*.md' })).toMatchObject({ entries, notices });
  await expect(ann.client.files.zip('work')).rejects.toMatchObject(refusal('too_large', '"work/pit" has'));
});

test('a 2 GB download leaves the daemon its size, and a stalled one holds up nobody', async () => {
  await ann.sh('truncate -s 2G huge');
  const stalled = await ann.client.files.download('huge');
  let length = 0;
  for await (const piece of (await ann.client.files.download('huge')).body) length += piece.length;
  expect(length).toBe(statSync(join(ann.home, 'huge')).size);
  expect(await ann.sh('echo alive')).toBe('alive');
  expect(berth.memory().peak).toBeLessThan(400 << 20);
  await stalled.body.cancel();
});
