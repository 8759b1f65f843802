import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { SAVED_AS } from '../support/texts.ts';

const berth = sharedBerth({ offline: true });
let user: Member;
beforeAll(async () => {
  user = await berth.addUser();
});

const edit = (path, old, replacement, who = user) =>
  who.client.tools.call('edit_file', { path, old, new: replacement });
const append = (path, content, who = user) => who.client.tools.call('append_file', { path, content });
const put = (path, bytes) => user.client.files.upload(path, bytes);
const stored = async (path) => Buffer.from(await (await user.client.files.download(path)).arrayBuffer());

test.each(Object.keys(SAVED_AS))(
  'a CRLF file saved as %s stays so through an edit and an append',
  async (saved) => {
    await put('menu.txt', SAVED_AS[saved]('Caffè\r\ncosts 2\r\n'));
    const { text } = await edit('menu.txt', 'Caffè\ncosts 2', 'Tè\ncosts $& €');
    expect(text).toBe(
      'Made 1 replacement in "menu.txt".\n@@ -1,2 +1,2 @@\n-Caffè\n-costs 2\n+Tè\n+costs $& €',
    );
    await append('menu.txt', 'più\n');
    expect(await stored('menu.txt')).toEqual(SAVED_AS[saved]('Tè\r\ncosts $& €\r\npiù\r\n'));
  },
);

test.each(['./run.sh', '/tmp/run.sh'])('the script %s still runs after an edit', async (path) => {
  await user.sh(`printf '#!/bin/sh\\necho old\\n' > ${path}; chmod 755 ${path}`);
  await edit(path, 'old', 'new');
  await append(path, 'echo more\n');
  expect(await user.sh(`${path}; stat -c '%a %U' ${path}`)).toBe('new\nmore\n755 agent');
});

test('an edit through a link changes the file and keeps the link', async () => {
  await user.sh('echo one > real; ln -s real alias');
  await edit('alias', 'one', 'two');
  expect(await user.sh('cat real; readlink alias')).toBe('two\nreal');
});

test('edits and appends by two members at once are all kept, and a reader can make none', async () => {
  const [writer, reader] = [await berth.addUser(), await berth.addUser()];
  await berth.admin.folders.create('family');
  for (const { name } of [user, writer]) await berth.admin.folders.setMember('family', name, 'write');
  await berth.admin.folders.setMember('family', reader.name, 'read');
  const path = 'shared/family/list.txt';
  const numbers = [...Array(20).keys()];
  await put(path, numbers.map((n) => `<${n}>\n`).join(''));

  await Promise.all(
    numbers.flatMap((n) => [
      edit(path, `<${n}>`, `[${n}]`, n % 2 ? user : writer),
      append(path, 'more\n', writer),
    ]),
  );
  await expect(edit(path, '[1]', 'x', reader)).rejects.toMatchObject(refusal('read_only'));
  await expect(append(path, 'x', reader)).rejects.toMatchObject(refusal('read_only'));
  await writer.sh(`echo shell >> ${path}`);
  expect((await reader.client.tools.call('read_file', { path })).data.content).toBe(
    `${numbers.map((n) => `[${n}]\n`).join('')}${'more\n'.repeat(20)}shell\n`,
  );
});

test('an append finds Windows-1252 far into a file', async () => {
  const text = `${'plain row\n'.repeat(20_000)}Müller\n`;
  await put('late.csv', SAVED_AS['Windows-1252'](text));
  await append('late.csv', 'Weiß\n');
  expect((await stored('late.csv')).equals(SAVED_AS['Windows-1252'](`${text}Weiß\n`))).toBe(true);
});

test('an append says when it continues a line', async () => {
  expect((await append('log.txt', 'a')).text).not.toContain('continues');
  expect((await append('log.txt', 'b\n')).text).toContain('continues that line');
  expect((await append('log.txt', 'c\n')).text).not.toContain('continues');
  expect(String(await stored('log.txt'))).toBe('ab\nc\n');
});

test('content of several megabytes is taken', async () => {
  const block = 'some words\n'.repeat(300_000);
  expect((await append('new/big.txt', block)).data).toMatchObject({ created: true, size: block.length });
  await expect(edit('new/big.txt', 'some wards', 'x')).rejects.toMatchObject({
    ...refusal('invalid_input', '1\tsome words'),
    details: { near_misses: expect.any(Array) },
  });
  expect((await edit('new/big.txt', block, 'gone')).data).toMatchObject({ size: 4, diff_truncated: true });
});

test('a refusal says why, and leaves the file as it was', async () => {
  const legacy = SAVED_AS['Windows-1252']('café one one\n');
  await put('legacy.txt', legacy);
  await put('binary.dat', Buffer.from('a\0\0\x01one'));
  await user.sh('mkfifo pipe; mkdir folder; yes | head -c 17M > large.txt');
  const refusals = [
    [() => edit('legacy.txt', 'café', '咖啡'), 'invalid_input', 'iconv'],
    [() => append('legacy.txt', '😀'), 'invalid_input', 'Windows-1252'],
    [() => edit('legacy.txt', 'one', 'two'), 'invalid_input', 'occurs 2 times'],
    [() => edit('legacy.txt', 'cafe one one', 'x'), 'invalid_input', '1\tcafé one one'],
    [() => edit('legacy.txt', '', 'x'), 'invalid_input', 'append_file'],
    [() => edit('legacy.txt', 'café', 'café'), 'invalid_input', 'same as old'],
    [() => append('half.txt', '\ud83d'), 'invalid_input', 'half of a character'],
    [() => edit('binary.dat', 'one', 'two'), 'invalid_input', 'binary'],
    [() => append('binary.dat', 'x'), 'invalid_input', 'binary'],
    [() => append('pipe', 'x'), 'invalid_input', 'a pipe'],
    [() => append('folder', 'x'), 'invalid_input', 'is a folder'],
    [() => edit('absent', 'a', 'b'), 'not_found', 'does not exist'],
    [() => edit('large.txt', 'y', 'n'), 'too_large', 'sed'],
  ];
  for (const [call, code, words] of refusals)
    await expect(call()).rejects.toMatchObject(refusal(code, words));
  expect(await stored('legacy.txt')).toEqual(legacy);
});
