import { expect, test } from 'vitest';
import { sharedBerth } from '../support/fixtures.ts';
import { addWriter } from './support.ts';

const berth = sharedBerth({ offline: true });
const memory = async (...args) => (await berth.cli(['memory', ...args])).stdout;

test('a note is found, its change is shown and undone', async () => {
  const ann = await addWriter(berth);
  const asAnn = (...args) => memory(...args, '--user', ann.name);
  await ann.write('user-memory/n.md', 'tea at five\n');
  await ann.write('user-memory/n.md', 'tea at six\x1b[2J\n');

  expect(await asAnn('search', 'tea', 'six')).toMatch(
    /^PATH +SNIPPET\nuser-memory\/n.md +tea at six \[2J\n$/,
  );
  expect(await asAnn('history', '-n', '1')).toMatch(
    /\nuser-2 .* write user-memory\/n.md\n.*--before user-2\n$/,
  );
  expect(await asAnn('show', 'user-2')).toContain('-tea at five\n+tea at six?[2J');
  expect(await asAnn('undo', 'user-2')).toBe('user-3: write user-memory/n.md (undoes user-2).\n');
  expect(await ann.read('user-memory/n.md')).toBe('tea at five\n');
  expect((await berth.cli(['memory', 'search', 'tea', '-n', 'many'])).exitCode).toBe(2);
});

test('the shared store is shared and taken away', async () => {
  const { name } = await berth.addUser();
  expect(await memory('share', name)).toBe(`${name} can read shared-memory.\n`);
  await memory('share', name, '--write');
  expect(await memory('members')).toMatch(new RegExp(`${name} +write`));
  expect(await memory('unshare', name)).toBe(`${name} has no access to shared-memory.\n`);
  expect(await memory('members')).not.toContain(name);
});
