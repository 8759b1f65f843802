import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { sharedBerth } from '../support/fixtures.ts';
import { addWriter } from './support.ts';

const berth = sharedBerth({ offline: true });

test('a note uploaded as UTF-16 with CRLF is read, edited and searched by pattern', async () => {
  const ann = await addWriter(berth);
  const path = 'user-memory/list.md';
  await ann.client.files.upload(path, iconv.encode('café\r\nmilk\r\n', 'utf-16le', { addBOM: true }));
  await ann.call('edit_file', { path, old: 'café\nmilk', new: 'tè\nmilk' });
  await ann.call('append_file', { path, content: 'eggs\n' });
  expect(await ann.call('read_file', { path })).toMatchObject({ content: 'tè\r\nmilk\r\neggs\r\n' });
  expect(await ann.call('grep_files', { path: 'user-memory', pattern: '^milk$' })).toMatchObject({
    matches: [{ path, line: 2, text: 'milk' }],
  });
});

test('appends from two members at once are all kept, and one can be taken out', async () => {
  const [ann, bob] = [await addWriter(berth), await addWriter(berth)];
  const path = 'shared-memory/log.md';
  await ann.write(path, '');
  const lines = Array.from({ length: 20 }, (_, n) => `line ${n}\n`);
  await Promise.all(lines.map((content, n) => (n % 2 ? ann : bob).call('append_file', { path, content })));
  const stored = (await ann.read(path)).split(/(?<=\n)/);
  expect(stored.toSorted()).toEqual(lines.toSorted());

  const tenthLast = (await ann.history(path))[9];
  expect(tenthLast.action).toBe('append');
  await bob.undo(tenthLast.id);
  expect(await ann.read(path)).toBe(stored.toSpliced(10, 1).join(''));
});
