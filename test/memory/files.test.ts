import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { addWriter } from './support.ts';

const berth = sharedBerth({ offline: true });

test('every spelling of a path is the same note, and no file of the host or the shell', async () => {
  const ann = await addWriter(berth);
  for (const path of ['~/./user-memory/x.md', 'user-memory//x.md', '/root/a/../user-memory/x.md']) {
    await ann.write(path, path);
    expect(await ann.read('user-memory/x.md')).toBe(path);
  }
  expect(await ann.list('user-memory')).toEqual(['user-memory/x.md']);
  expect(existsSync(join(ann.home, 'user-memory/x.md'))).toBe(false);
  expect(await ann.sh('ls user-memory')).toBe('README.md');
});

test('notes and folders are listed, moved, zipped and deleted, and search follows', async () => {
  const ann = await addWriter(berth);
  await ann.write('user-memory/a/b/报告 é.md', 'tulips');
  await ann.client.files.makeFolder('user-memory/a/empty');
  await ann.call('move_file', { from: 'user-memory/a', to: 'user-memory/garden/2027' });
  const note = 'user-memory/garden/2027/b/报告 é.md';
  expect(await ann.list('user-memory/garden/2027')).toEqual([
    'user-memory/garden/2027/b',
    note,
    'user-memory/garden/2027/empty',
  ]);
  expect(await ann.find('garden tulip')).toEqual([note]);
  expect(await (await ann.client.files.zip('user-memory')).text()).toContain('garden/2027/b/报告 é.md');

  const path = 'user-memory/garden';
  await expect(ann.call('delete_file', { path })).rejects.toMatchObject(refusal('conflict', 'recursive'));
  await ann.call('delete_file', { path, recursive: true });
  expect(await ann.list('user-memory')).toEqual([]);
  expect(await ann.find('tulips')).toEqual([]);
});

test('names that mean something to SQL stay names', async () => {
  const ann = await addWriter(berth);
  const kept = ['a_/n', 'ab/n', 'a%0/n', 'a%.md', "'; DROP TABLE notes; --", 'line\nbreak', 'A%/n'];
  for (const name of [...kept, 'a%/n']) await ann.write(`user-memory/${name}`, name);
  await ann.call('move_file', { from: 'user-memory/a%', to: 'user-memory/moved' });
  for (const name of kept) expect(await ann.read(`user-memory/${name}`)).toBe(name);
  expect(await ann.history('user-memory/a%')).toMatchObject([
    { action: 'move' },
    { path: 'user-memory/a%/n' },
  ]);
});

test('a download takes a range, and an upload a version', async () => {
  const { files } = (await addWriter(berth)).client;
  const path = 'user-memory/n.md';
  const { etag } = await files.upload(path, 'é12345');
  expect(await (await files.download(path, { headers: { range: 'bytes=2-3' } })).text()).toBe('12');
  expect(await files.upload(path, '', { headers: { 'if-match': etag } })).toMatchObject({ size: 0 });
  await expect(files.upload(path, 'late', { headers: { 'if-match': etag } })).rejects.toMatchObject(
    refusal('precondition_failed'),
  );
  expect(await (await files.download(path)).text()).toBe('');
});

test.each([
  ['utf-8', true],
  ['utf-16le', true],
  ['utf-16be', true],
  ['utf-16le', false],
  ['windows-1252', false],
])('a file saved as %s (BOM: %s) with CRLF becomes a plain note', async (charset, addBOM) => {
  const ann = await addWriter(berth);
  const text = 'Café list\r\ncosts 5 €\r\n';
  const bytes = iconv.encode(text, charset, { addBOM });
  await ann.client.files.upload('user-memory/uploaded.txt', bytes);
  await ann.client.files.upload('moved.txt', bytes);
  await ann.call('move_file', { from: 'moved.txt', to: 'user-memory/' });

  for (const name of ['uploaded', 'moved']) expect(await ann.read(`user-memory/${name}.txt`)).toBe(text);
  const { hits } = await ann.call('memory_search', { query: '"cafe list costs"' });
  expect(hits.map(({ snippet }) => snippet)).toEqual(['Café list costs 5 €', 'Café list costs 5 €']);
  await ann.call('move_file', { from: 'user-memory/moved.txt', to: 'back.txt' });
  expect(readFileSync(join(ann.home, 'back.txt'), 'utf8')).toBe(text);
});

test('what cannot be a note is refused, and the old text stays', async () => {
  const ann = await addWriter(berth);
  const path = 'user-memory/folder/n.md';
  await ann.write(path, 'old');
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  for (const [to, body, expected] of [
    [path, png, refusal('invalid_input', 'only text')],
    [path, Buffer.from('ffd8ffe110024578', 'hex'), refusal('invalid_input', 'only text')],
    [path, Buffer.alloc(3 * LIMITS.noteBytes, png), refusal('invalid_input', 'only text')],
    [path, 'x'.repeat(LIMITS.noteBytes + 1), refusal('too_large', '1 MiB')],
    [path, 'x'.repeat(8 * LIMITS.noteBytes), refusal('too_large', '1 MiB')],
    [`${path}/below`, 'x', refusal('invalid_input', 'a file where a folder')],
    ['user-memory/folder', 'x', refusal('invalid_input', 'is a folder')],
    ['user-memory', 'x', refusal('invalid_input', 'is a folder')],
    [`user-memory/${'d/'.repeat(LIMITS.noteDepth)}n`, 'x', refusal('invalid_input', '32 names')],
  ]) {
    await expect(ann.client.files.upload(to, body)).rejects.toMatchObject(expected);
  }
  expect(await ann.read(path)).toBe('old');
  expect(await ann.history()).toHaveLength(1);
  expect(await ann.write(path, 'x'.repeat(LIMITS.noteBytes))).toMatchObject({ size: LIMITS.noteBytes });
});

test('a folder with a binary file or a link in it stays where it was', async () => {
  const ann = await addWriter(berth);
  const move = () => ann.call('move_file', { from: 'mixed', to: 'user-memory/' });
  await ann.write('mixed/a.md', 'text');
  await ann.client.files.upload('mixed/z.bin', Buffer.from([0, 1, 2, 3]));
  await expect(move()).rejects.toMatchObject(refusal('invalid_input', /z\.bin.*binary/));
  symlinkSync('a.md', join(ann.home, 'mixed/link'));
  await expect(move()).rejects.toMatchObject(refusal('invalid_input', 'would be a link'));
  expect(await ann.list('mixed')).toHaveLength(3);
  expect(await ann.list('user-memory')).toEqual([]);
});
