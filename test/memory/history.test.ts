import { expect, test } from 'vitest';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { addWriter } from './support.ts';

const berth = sharedBerth({ offline: true });
const NOTE = 'user-memory/n.md';

test('each change keeps its author and the earlier text, through a move and a delete', async () => {
  const [ann, bob] = [await addWriter(berth), await addWriter(berth)];
  await ann.write('shared-memory/old.md', 'one');
  await bob.write('shared-memory/old.md', 'two');
  await bob.write('shared-memory/old.md', 'two');
  await ann.call('move_file', { from: 'shared-memory/old.md', to: 'shared-memory/new.md' });
  const changes = await ann.history('shared-memory/new.md');
  expect(changes).toMatchObject([
    { action: 'move', author: ann.name, from: 'shared-memory/old.md', path: 'shared-memory/new.md' },
    { action: 'write', author: bob.name },
    { action: 'create', author: ann.name },
  ]);

  await bob.call('delete_file', { path: 'shared-memory/new.md' });
  const { change } = ann.client.memory;
  expect(await change(await ann.latest('shared-memory/new.md'))).toMatchObject({
    before: 'two',
    after: null,
  });
  expect(await change(changes[1].id)).toMatchObject({ before: 'one', after: 'two' });
  expect(await change(changes[2].id)).toMatchObject({ before: null, after: 'one' });

  await berth.admin.users.delete(bob.name);
  await berth.admin.users.update(ann.name, { username: 'renamed' });
  ann.name = 'renamed';
  const authors = (await ann.history('shared-memory/old.md')).map(({ author }) => author);
  expect(authors).toEqual(['renamed', bob.name, 'renamed']);
});

test('an undo is a change, which can be undone but not repeated', async () => {
  const ann = await addWriter(berth);
  await ann.write(NOTE, 'one');
  await ann.write(NOTE, 'two');
  const id = await ann.latest();
  const { change } = await ann.undo(id);
  expect(change).toMatchObject({ id: await ann.latest(), action: 'write', author: ann.name, undoes: id });
  expect([await ann.read(NOTE), await ann.find('two')]).toEqual(['one', []]);
  await expect(ann.undo(id)).rejects.toMatchObject(refusal('conflict', 'already undone'));
  await ann.undo(change.id);
  expect(await ann.read(NOTE)).toBe('two');
  await ann.undo(id);
  expect(await ann.read(NOTE)).toBe('one');
});

test('an undo keeps later changes, and drops them only when forced', async () => {
  const ann = await addWriter(berth);
  for (const text of ['a\nb\n', 'A\nb\n', 'A\nB\n', 'A\nB!\n']) await ann.write(NOTE, text);
  const [, second, first, made] = await ann.history();
  await ann.undo(first.id);
  expect(await ann.read(NOTE)).toBe('a\nB!\n');
  for (const { id } of [second, made])
    await expect(ann.undo(id)).rejects.toMatchObject(refusal('conflict', 'force'));
  await ann.undo(second.id, { force: true });
  expect(await ann.read(NOTE)).toBe('A\nb\n');
  await ann.undo(made.id, { force: true });
  expect(await ann.list('user-memory')).toEqual([]);
});

test('an undo never replaces another note', async () => {
  const ann = await addWriter(berth);
  await ann.write(NOTE, 'first');
  await ann.call('delete_file', { path: NOTE });
  const deleted = await ann.latest();
  await ann.write(NOTE, 'second');
  await expect(ann.undo(deleted, { force: true })).rejects.toMatchObject(refusal('conflict', 'in the way'));
  await ann.call('move_file', { from: NOTE, to: 'user-memory/other.md' });
  const moved = await ann.latest();
  await ann.undo(deleted);
  await expect(ann.undo(moved)).rejects.toMatchObject(refusal('conflict', 'in the way'));
  expect([await ann.read(NOTE), await ann.read('user-memory/other.md')]).toEqual(['first', 'second']);
});

test('one undo brings back a moved or deleted folder, with all that was in it', async () => {
  const ann = await addWriter(berth);
  for (const name of ['f/a', 'f/g/b', 'f/earlier']) await ann.write(`user-memory/${name}`, name);
  await ann.call('delete_file', { path: 'user-memory/f/earlier' });
  const tree = await ann.list('user-memory');

  await ann.call('move_file', { from: 'user-memory/f', to: 'user-memory/h' });
  await ann.undo(await ann.latest());
  expect(await ann.list('user-memory')).toEqual(tree);

  await ann.call('delete_file', { path: 'user-memory/f', recursive: true });
  const restored = await ann.undo(await ann.latest());
  expect(restored).toMatchObject({ change: { action: 'create', path: 'user-memory/f' }, count: 4 });
  expect(await ann.list('user-memory')).toEqual(tree);
  expect(await ann.read('user-memory/f/g/b')).toBe('f/g/b');
  await ann.undo(restored.change.id);
  expect(await ann.list('user-memory')).toEqual([]);
});

test('writes at the same time are all recorded, and the history is paged', async () => {
  const ann = await addWriter(berth);
  await Promise.all(['a', 'b', 'c', 'd', 'e'].map((text) => ann.write(NOTE, text)));
  const first = await ann.client.memory.history({ limit: 3 });
  const rest = await ann.client.memory.history({ limit: 3, before: first.changes[2].id });
  expect([first.truncated, rest.truncated]).toEqual([true, false]);
  expect([...first.changes, ...rest.changes].map(({ id }) => id)).toEqual(
    [5, 4, 3, 2, 1].map((n) => `user-${n}`),
  );
});

test('a wrong id or path says what is expected', async () => {
  const ann = await addWriter(berth);
  await expect(ann.undo('12')).rejects.toMatchObject(refusal('invalid_input', 'user-12'));
  await expect(ann.undo('user-12')).rejects.toMatchObject(refusal('not_found', 'history'));
  await expect(ann.history('notes.md')).rejects.toMatchObject(refusal('invalid_input', 'user-memory/'));
});
