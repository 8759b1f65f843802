import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
let ann: Member;

beforeAll(async () => {
  ann = await berth.addUser();
});

test('a link leads where the shell would go, and never to the host', async () => {
  const onHost = scratchFolder();
  writeFileSync(join(onHost, 'secret'), 'of the host');
  await ann.sh(
    `mkdir box; ln -s / box/top; ln -s ${onHost}/secret box/read; ln -s ${onHost}/new box/dangling`,
  );

  await expect(ann.get('box/read')).rejects.toMatchObject(refusal('not_found'));
  expect(await ann.get('box/top/etc/hostname')).toBe(`${await ann.sh('cat /etc/hostname')}\n`);
  expect(await ann.list('box', { depth: 5 })).toEqual(['box/dangling', 'box/read', 'box/top']);

  await ann.put('box/dangling', 'mine');
  await ann.put('box/read', 'mine too');
  expect(await ann.sh('cat box/dangling box/read')).toBe('minemine too');
  expect(existsSync(join(onHost, 'new'))).toBe(false);
  expect(readFileSync(join(onHost, 'secret'), 'utf8')).toBe('of the host');
});

test("a link in a share is read in each member's own namespace", async () => {
  const bob = await berth.addUser();
  const family = await berth.addFolder([
    [ann, 'write'],
    [bob, 'write'],
  ]);
  await ann.put('diary', 'by ann');
  await bob.put('diary', 'by bob');
  await ann.sh(`ln -s ../../diary ${family}/up; ln -s ${ann.home}/diary ${family}/host`);
  expect([await ann.get(`${family}/up`), await bob.get(`${family}/up`)]).toEqual(['by ann', 'by bob']);
  await expect(bob.get(`${family}/host`)).rejects.toMatchObject(refusal('not_found'));
});

test('permission is that of the final target, from the home and from the container', async () => {
  const family = await berth.addFolder([[ann, 'read']]);
  await ann.sh(`ln -s ${family} near; ln -s ~/${family} /tmp/far`);
  for (const path of ['near/x', '/tmp/far/x', `/proc/self/root/root/${family}/x`]) {
    await expect(ann.put(path, 'x')).rejects.toMatchObject(refusal('read_only', `${family}/x`));
  }
});

test('delete and move act on the link itself', async () => {
  await ann.sh('mkdir real; echo kept > real/file; ln -s real one; ln -s real two');
  await ann.tool('delete_file', { path: 'one', recursive: true });
  await ann.tool('move_file', { from: 'two', to: '/tmp/two' });
  expect(await ann.sh('cat real/file; readlink /tmp/two; ls -d one two 2>/dev/null | wc -l')).toBe(
    'kept\nreal\n0',
  );
});

test('40 links are followed, and a loop or a link into memory is refused', async () => {
  await ann.put('user-memory/x.md', 'a note');
  await ann.sh(
    'echo end > 0; for i in $(seq 41); do ln -s $((i-1)) $i; done; ln -s loop loop; ln -s user-memory notes',
  );
  expect(await ann.get('40')).toBe('end\n');
  await expect(ann.get('41')).rejects.toMatchObject(refusal('invalid_input', 'more than 40'));
  await expect(ann.put('loop', 'x')).rejects.toMatchObject(refusal('invalid_input', 'loop'));
  await expect(ann.put('notes/x.md', 'x')).rejects.toMatchObject(
    refusal('invalid_input', 'link into memory'),
  );
  expect(await ann.get('user-memory/x.md')).toBe('a note');
});
