import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BerthError } from '../../src/core/errors.ts';
import { agentOwner } from '../../src/core/owner.ts';
import { move } from '../../src/files/move.ts';
import { Namespaces } from '../../src/files/namespaces.ts';
import { refusal, scratchFolder } from '../support/fixtures.ts';

/** A home with the folder `tree`, and a share. `meanwhile` runs once the first of its files has been copied. */
function moving(meanwhile) {
  const [home, share] = [scratchFolder(), scratchFolder()];
  mkdirSync(join(home, 'tree'));
  for (const name of 'abc') writeFileSync(join(home, 'tree', name), name);
  const view = [
    { kind: 'mount', id: 'home', at: '/root', source: home, writable: true },
    { kind: 'mount', id: 'share', at: '/root/share', source: share, writable: true },
  ];
  const namespaces = new Namespaces({ viewOf: () => view, computerOf: () => undefined, owner: agentOwner() });
  const caller = new AbortController();
  const done = namespaces.use('ann', caller.signal, ({ files }) => {
    const reach = files.reach.bind(files);
    files.reach = (...args) => {
      const backend = reach(...args);
      const { open } = backend;
      backend.open = (path) => {
        if (path.at(-1) === 'b') meanwhile({ home, share, caller });
        return open(path);
      };
      return backend;
    };
    return move(files, 'tree', 'share');
  });
  const namesIn = (root) =>
    existsSync(join(root, 'tree')) ? readdirSync(join(root, 'tree')).join('') : null;
  return { done, home, share, names: () => [namesIn(home), namesIn(share)] };
}

test('a move goes on when its caller hangs up', async () => {
  const { done, names } = moving(({ caller }) => caller.abort());
  await done;
  expect(names()).toEqual([null, 'abc']);
});

test('it stops when its caller is turned away, and the original is whole', async () => {
  const { done, names } = moving(({ caller }) => caller.abort(new BerthError('unauthenticated', 'revoked')));
  await expect(done).rejects.toMatchObject(refusal('cancelled'));
  expect(names()).toEqual(['abc', 'a']);
});

test('what is written to the original meanwhile stays, and the reply says so', async () => {
  const { done, names, home } = moving(({ home }) => writeFileSync(join(home, 'tree/a'), 'newer'));
  await expect(done).rejects.toMatchObject(refusal('conflict', 'written to meanwhile'));
  expect([...names(), readFileSync(join(home, 'tree/a'), 'utf8')]).toEqual(['a', 'abc', 'newer']);
});

test('a move that fails takes back its copies, but not one that somebody has changed', async () => {
  const { done, names, share } = moving(({ share }) => {
    writeFileSync(join(share, 'tree/a'), 'newer');
    writeFileSync(join(share, 'tree/c'), 'in the way');
  });
  await expect(done).rejects.toMatchObject(refusal('precondition_failed'));
  expect([...names(), readFileSync(join(share, 'tree/a'), 'utf8')]).toEqual(['abc', 'ac', 'newer']);
});
