import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
// Checking a path and then opening it loses about one race in seven.
const ROUNDS = 150;

// renameat2 with RENAME_EXCHANGE: at every instant the name is either the real thing or a link to the canary.
const SWAPPER = `
import ctypes, os, sys
libc = ctypes.CDLL(None)
swaps = 0
while not os.path.exists('stop'):
    for name in (b'race/door', b'race/leaf.txt'):
        swaps += libc.renameat2(-100, name, -100, b'spare/' + os.path.basename(name), 2) == 0
print(swaps)`;

const READS = {
  download: (ann, file) => ann.get(file),
  read: (ann, path) => ann.tool('read_file', { path }),
  list: (ann) => ann.tool('list_files', { path: 'race', depth: 3 }),
  'list inside': (ann) => ann.tool('list_files', { path: 'race/door' }),
  zip: async (ann) => (await ann.client.files.zip('race')).text(),
};

const CHANGES = {
  upload: (ann, file) => ann.put(file, 'plain text'),
  write: (ann, path) => ann.tool('write_file', { path, content: 'plain text' }),
  append: (ann, path) => ann.tool('append_file', { path, content: '.' }),
  edit: (ann, path) => ann.tool('edit_file', { path, old: 'text', new: 'more text' }),
  'make a folder': (ann, _, round) => ann.client.files.makeFolder(`race/door/new-${round}/inner`),
  async 'move out'(ann, _, round) {
    await ann.put('race/door/moved.jpg', 'plain text');
    return ann.get((await ann.tool('move_file', { from: 'race/door/moved.jpg', to: `out/${round}` })).to);
  },
  async 'move in'(ann, _, round) {
    await ann.put(`in/${round}`, 'plain text');
    await ann.tool('move_file', { from: `in/${round}`, to: `race/door/in-${round}` });
  },
  async 'move to another area'(ann, _, round) {
    await ann.put('race/door/tree/copied.jpg', 'plain text');
    const { to } = await ann.tool('move_file', { from: 'race/door/tree', to: `/tmp/${round}` });
    return ann.get(`${to}/copied.jpg`);
  },
  async 'delete and restore'(ann) {
    await ann.put('race/door/deleted.jpg', 'plain text');
    const { trash_id } = await ann.tool('delete_file', { path: 'race/door/deleted.jpg' });
    return ann.get((await ann.client.trash.restore({ id: trash_id })).path);
  },
};

function makeCanary() {
  const canary = scratchFolder();
  mkdirSync(join(canary, 'tree'));
  const files = ['file.txt', 'moved.jpg', 'deleted.jpg', 'tree/copied.jpg', 'CANARY-NAME'];
  for (const name of files) writeFileSync(join(canary, name), 'CANARY text');
  // An access time this old moves on at the first read, also under relatime.
  const all = ['.', 'tree', ...files].map((name) => join(canary, name));
  for (const path of all) utimesSync(path, 1, 1);
  const marks = () =>
    all.map((path) => statSync(path)).map(({ ino, atimeMs, ctimeMs }) => [ino, atimeMs, ctimeMs]);
  return { canary, marks };
}

test('a link swapped in during any host operation leaves the canary unread and unchanged', async () => {
  const ann = await berth.addUser();
  const { canary, marks } = makeCanary();
  const before = marks();
  await ann.sh(
    `mkdir -p race/door spare; echo plain text | tee race/door/file.txt > race/leaf.txt
     ln -s ${canary} spare/door; ln -s ${canary}/file.txt spare/leaf.txt`,
  );
  const { process_id } = await ann.run('python3 -c "$SWAPPER"', { env: { SWAPPER }, background: true });

  async function race([name, operation]) {
    let done = 0;
    for (let round = 0; round < ROUNDS || (done === 0 && round < 20 * ROUNDS); round++) {
      const file = round % 2 ? 'race/door/file.txt' : 'race/leaf.txt';
      const outcome = await operation(ann, file, round).then(
        (result) => ({ result, done: ++done }),
        ({ code, message }) => ({ code, message }),
      );
      expect(JSON.stringify(outcome), name).not.toMatch(/CANARY|"code":"(internal|rate_limited)"/);
    }
    expect(done, name).toBeGreaterThan(0);
  }
  // Side by side, since the swapper takes a whole core for as long as this lasts. Reads first, while the tree is small.
  for (const operations of [READS, CHANGES]) await Promise.all(Object.entries(operations).map(race));

  await ann.put('stop', '');
  expect(Number((await ann.tool('process', { action: 'wait', process_id })).stdout)).toBeGreaterThan(ROUNDS);
  expect(marks()).toEqual(before);
  expect(readdirSync(canary)).toHaveLength(5);
  expect(readFileSync(join(canary, 'file.txt'), 'utf8')).toBe('CANARY text');
});
