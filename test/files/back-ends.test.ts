import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const ODD_NAMES = [
  '$(touch pwned)',
  '`touch pwned`',
  `it's "so"`,
  'two\nlines',
  '-rf',
  '报告 é.pdf',
  '*',
  '%00',
  ' ',
];
const PLACES = { 'the home': 'work', "the container's disk": '/var/tmp/work', memory: 'user-memory/work' };

describe.each(Object.entries(PLACES))('in %s', (_, place) => {
  let ann: Member;
  let count = 0;
  const fresh = () => `${place}/${++count}`;
  beforeAll(async () => {
    ann = await berth.addUser();
  });

  test('a file is written, replaced, listed, moved and deleted', async () => {
    const at = fresh();
    expect(await ann.tool('write_file', { path: `${at}/a/one.md`, content: 'first' })).toMatchObject({
      created: true,
    });
    expect(await ann.tool('write_file', { path: `${at}/a/one.md`, content: 'sécond' })).toMatchObject({
      created: false,
      size: 7,
    });
    expect((await ann.tool('list_files', { path: at, depth: 2 })).entries).toMatchObject([
      { path: `${at}/a`, type: 'directory' },
      { path: `${at}/a/one.md`, type: 'file', size: 7 },
    ]);

    await ann.tool('move_file', { from: `${at}/a`, to: `${at}/b/c` });
    expect(await ann.get(`${at}/b/c/one.md`)).toBe('sécond');
    await expect(ann.get(`${at}/a/one.md`)).rejects.toMatchObject(refusal('not_found'));

    await expect(ann.tool('delete_file', { path: `${at}/b` })).rejects.toMatchObject(
      refusal('conflict', 'recursive'),
    );
    await ann.tool('delete_file', { path: `${at}/b`, recursive: true });
    await expect(ann.get(`${at}/b/c/one.md`)).rejects.toMatchObject(refusal('not_found'));
  });

  test('a move replaces nothing, and goes into a folder as mv does', async () => {
    const at = fresh();
    for (const name of ['one', 'two', 'folder/three']) await ann.put(`${at}/${name}`, name);
    await expect(ann.tool('move_file', { from: `${at}/one`, to: `${at}/two` })).rejects.toMatchObject(
      refusal('conflict', 'exists'),
    );
    await expect(
      ann.tool('move_file', { from: `${at}/folder`, to: `${at}/folder/in` }),
    ).rejects.toMatchObject(refusal('invalid_input', 'itself'));
    await ann.tool('move_file', { from: `${at}/one`, to: `${at}/folder` });
    expect([await ann.get(`${at}/folder/one`), await ann.get(`${at}/two`)]).toEqual(['one', 'two']);
  });

  test.each(Object.entries(PLACES))('a folder moves to %s whole', async (_, other) => {
    const [from, to] = [fresh(), `${other}/moved-${count}`];
    await ann.put(`${from}/a/b.md`, 'deep');
    await ann.put(`${from}/c.md`, '');
    await ann.tool('move_file', { from, to });
    expect([await ann.get(`${to}/a/b.md`), await ann.get(`${to}/c.md`)]).toEqual(['deep', '']);
    await expect(ann.list(from)).rejects.toMatchObject(refusal('not_found'));
  });

  test('odd names stay data', async () => {
    const at = fresh();
    for (const name of ODD_NAMES) {
      await ann.tool('write_file', { path: `${at}/in/${name}`, content: name });
      await ann.tool('move_file', { from: `${at}/in/${name}`, to: `${at}/out/` });
      expect(await ann.get(`${at}/out/${name}`)).toBe(name);
    }
    expect(await ann.list(`${at}/out`)).toEqual(ODD_NAMES.toSorted().map((name) => `${at}/out/${name}`));
    const { text } = await ann.client.tools.call('list_files', { path: `${at}/out` });
    expect(text.split('\n')).toHaveLength(ODD_NAMES.length);
    expect(await ann.sh('find / -xdev -name pwned 2>/dev/null; find ~ -name pwned')).toBe('');
  });

  test('a file and a folder are never taken for each other', async () => {
    const at = fresh();
    await ann.put(`${at}/file`, 'old');
    const bad = refusal('invalid_input', 'folder');
    await expect(ann.put(at, 'new')).rejects.toMatchObject(bad);
    await expect(ann.put(`${at}/file/below`, 'new')).rejects.toMatchObject(bad);
    await expect(ann.put(`${at}/new/`, 'new')).rejects.toMatchObject(bad);
    await expect(ann.get(at)).rejects.toMatchObject(bad);
    await expect(ann.client.files.makeFolder(`${at}/file`)).rejects.toMatchObject(refusal('conflict'));
    expect(await ann.get(`${at}/file`)).toBe('old');
  });

  test('pages of a listing hold each match once', async () => {
    const at = fresh();
    const paths = ['a.md', 'a/b.MD', 'a/c/d.md', 'a/e.txt', 'b/f.md', 'g.md'].map((name) => `${at}/${name}`);
    for (const path of paths) await ann.put(path, 'x');
    const pages = [];
    let cursor: string;
    do {
      const page = await ann.tool('list_files', { path: at, glob: '*.md', limit: 2, cursor });
      pages.push(page.entries.map(({ path }) => path));
      cursor = page.next_cursor;
    } while (cursor);
    expect(pages.map((page) => page.length)).toEqual([2, 2, 1]);
    expect(pages.flat().sort()).toEqual(paths.filter((path) => !path.endsWith('.txt')));
  });
});

test('every spelling reaches the note or the share, and leaves no hidden file on the host', async () => {
  const ann = await berth.addUser();
  const family = await berth.addFolder([[ann, 'write']]);
  await ann.put('~/./user-memory/x.md', 'one');
  await ann.put('user-memory//y.md', 'two');
  await ann.put(`a/../${family}/x`, 'three');
  expect(await ann.list('/root/user-memory')).toEqual(['user-memory/x.md', 'user-memory/y.md']);
  expect(await ann.sh(`cat ${family}/x`)).toBe('three');
  expect(['user-memory', 'shared'].flatMap((name) => readdirSync(join(ann.home, name)))).toEqual([]);
  expect(existsSync(join(ann.home, 'a'))).toBe(false);
});

test('mounts and memory work without waking the computer, and its own disk wakes it', async () => {
  const ann = await berth.addUser();
  const family = await berth.addFolder([[ann, 'write']]);
  await ann.sh('echo here > /tmp/file');
  const container = await ann.idleContainerId();
  // A stopped container would heal by itself in 2 s, and a paused one does so only when it is called.
  await docker('pause', container);
  for (const place of ['~', family, 'user-memory']) {
    await ann.put(`${place}/a.md`, 'text');
    await ann.tool('move_file', { from: `${place}/a.md`, to: `${place}/b.md` });
    expect(await ann.get(`${place}/b.md`)).toBe('text');
    expect(await ann.list(place, { glob: 'b.md', depth: 1 })).toHaveLength(1);
    await ann.tool('delete_file', { path: `${place}/b.md` });
  }
  expect(await docker('inspect', '--format={{.State.Status}}', container)).toBe('paused');
  expect(await ann.get('/tmp/file')).toBe('here\n');
});

test('the tools and the shell list the same closed levels', async () => {
  const ann = await berth.addUser();
  await berth.addFolder([[ann, 'read']]);
  await ann.client.projects.create({ name: 'Garden' });
  const byTools = await ann.list('~', { depth: 3 });
  const byShell = (await ann.sh('find * -maxdepth 2')).split('\n');
  const notMemory = (path) => !path.includes('-memory/');
  expect(byTools.filter(notMemory).sort()).toEqual(byShell.filter(notMemory).sort());
  expect(await ann.get('projects/README.md')).toBe(`${await ann.sh('cat projects/README.md')}\n`);
});

test('50,000 files are listed a page at a time', async () => {
  const ann = await berth.addUser();
  await ann.sh('mkdir many && cd many && seq -w 50000 | xargs touch');
  const first = await ann.tool('list_files', { path: 'many' });
  expect(first).toMatchObject({ truncated: true, entries: { length: 500 } });
  expect(await ann.list('many', { cursor: first.next_cursor, limit: 1 })).toEqual(['many/00501']);
  expect(await ann.list('many', { glob: '4999?' })).toHaveLength(10);
});
