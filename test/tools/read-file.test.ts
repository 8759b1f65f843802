import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { ODD_NAMES, SAVED_AS } from '../support/texts.ts';

const berth = sharedBerth({ offline: true });
let user: Member;
beforeAll(async () => {
  user = await berth.addUser();
});

const read = (path, more = {}) => user.client.tools.call('read_file', { path, ...more });
const put = (path, bytes) => user.client.files.upload(path, bytes);

test.each(Object.keys(SAVED_AS))('text saved as %s is read as it was typed', async (saved) => {
  await put('menu.txt', SAVED_AS[saved]('Caffè “lungo”\r\ncosts 2 €\r\n'));
  expect(await read('menu.txt')).toMatchObject({
    text: '1\tCaffè “lungo”\n2\tcosts 2 €',
    data: { content: 'Caffè “lungo”\r\ncosts 2 €\r\n', truncated: false, total_lines: 2 },
  });
});

test('lines that end with CR alone are lines, and a late accent shows Windows-1252', async () => {
  await put('mac.csv', 'a,b\rc,d\re,f\r');
  expect((await read('mac.csv', { start_line: 2 })).text).toBe('2\tc,d\n3\te,f');
  await put('late.csv', SAVED_AS['Windows-1252'](`${'plain row\n'.repeat(20_000)}Müller;5 €\n`));
  expect((await read('late.csv', { start_line: 20_001 })).data.content).toBe('Müller;5 €\n');
});

test.each(['big.csv', '/tmp/big.csv'])('%s of 5 MB comes in pages that name the next line', async (path) => {
  await user.sh(`seq -f '%.0f,row' 500000 > ${path}`);
  const first = await read(path);
  expect(first.data).toMatchObject({ truncated: true, next_line: 2001 });
  expect(first.text).toMatch(/\n2000\t2000,row\n\[There is more. Call again with start_line: 2001\]$/);
  expect((await read(path, { start_line: 400_000, end_line: 400_001 })).data).toMatchObject({
    content: '400000,row\n400001,row\n',
    truncated: false,
  });
  expect((await read(path, { start_line: 600_000 })).text).toContain('ends with line 500000');
});

test('one enormous line is read in parts', async () => {
  const whole = `${'€uro'.repeat(30_000)}\nnext\n`;
  await put('one.json', whole);
  let { data, text } = await read('one.json');
  expect(text).toMatch(/\[Line 1 goes on. Call again with start_line: 1, skip_bytes: \d+\]$/);
  let content = data.content;
  while (data.truncated) {
    ({ data } = await read('one.json', { start_line: data.next_line, skip_bytes: data.next_skip_bytes }));
    content += data.content;
  }
  expect(content).toBe(whole);
  await expect(read('one.json', { start_line: 2, skip_bytes: 50 })).rejects.toMatchObject(
    refusal('invalid_input', 'skip_bytes'),
  );
});

test('the start of a 100 GB file is read without the rest', async () => {
  await user.sh('seq 100000 > huge.log && truncate -s 100G huge.log');
  expect((await read('huge.log', { end_line: 2 })).data.content).toBe('1\n2\n');
  await user.sh('rm huge.log');
});

test('an image comes back as one whatever its name, and other binaries are named', async () => {
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  await put('picture', png);
  expect(await read('picture')).toMatchObject({
    text: expect.stringContaining('a PNG image'),
    data: { kind: 'image', content: '' },
    images: [{ mime_type: 'image/png', data: png.toString('base64') }],
  });
  await put('song.mp3', Buffer.from('49443304000000000023ff', 'hex'));
  expect((await read('song.mp3')).text).toContain('a binary file (audio/mpeg) of 11 bytes');
  await put('wide.txt', Buffer.from('fffe000061000000', 'hex'));
  expect((await read('wide.txt')).text).toContain('iconv -f utf-32');
  await put('empty', '');
  expect(await read('empty')).toMatchObject({ text: '[The file is empty.]', data: { total_lines: 0 } });
});

test('what is not a regular file is refused at once, as is a backward range', async () => {
  await user.sh('mkfifo pipe /tmp/pipe; mkdir folder; ln -s loop loop');
  for (const path of ['/dev/zero', 'pipe', '/tmp/pipe'])
    await expect(read(path)).rejects.toMatchObject(refusal('invalid_input', 'a pipe, a socket or a device'));
  await expect(read('folder')).rejects.toMatchObject(refusal('invalid_input', 'is a folder'));
  await expect(read('loop')).rejects.toMatchObject(refusal('invalid_input', 'loop of links'));
  await expect(read('absent')).rejects.toMatchObject(refusal('not_found'));
  await expect(read('x', { start_line: 3, end_line: 2 })).rejects.toMatchObject(
    refusal('invalid_input', 'end_line'),
  );
});

test("the kernel's files, which claim no size, are read", async () => {
  expect((await read('/proc/meminfo')).data.content).toMatch(/^MemTotal/);
});

test('odd names stay data', async () => {
  for (const path of ODD_NAMES.flatMap((name) => [name, `/tmp/${name}`])) {
    await user.client.tools.call('append_file', { path, content: 'one\n' });
    await user.client.tools.call('edit_file', { path, old: 'one', new: 'two' });
    expect((await read(path)).data).toMatchObject({ path, content: 'two\n' });
  }
  expect(await user.sh('find ~ /tmp -name ran')).toBe('');
});
