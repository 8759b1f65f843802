import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { publishTree } from '../../src/store/shipped.ts';
import { scratchFolder } from '../support/fixtures.ts';

test('a published tree follows its source, and what is already right is not written again', () => {
  const [source, folder] = [scratchFolder(), join(scratchFolder(), 'skills')];
  function ship(files: Record<string, [content: string, mode?: number]>) {
    rmSync(source, { recursive: true });
    for (const [name, [content, mode]] of Object.entries(files)) {
      mkdirSync(dirname(join(source, name)), { recursive: true });
      writeFileSync(join(source, name), content, { mode });
    }
    publishTree(folder, source);
  }
  const stat = (name) => statSync(join(folder, name));
  const inodes = () => ['.', 'a', 'a/same'].map((name) => stat(name).ino);

  ship({ 'a/same': ['1'], 'a/text': ['1'], 'a/run': ['1'], 'a/stale': ['1'], 'b/file': ['1'], c: ['1'] });
  const before = inodes();
  ship({
    'a/same': ['1'],
    'a/text': ['2'],
    'a/run': ['1', 0o755],
    'a/__pycache__/run.pyc': ['1'],
    b: ['1'],
    'c/file': ['1'],
  });

  expect(readdirSync(folder, { recursive: true }).sort().join(' ')).toBe('a a/run a/same a/text b c c/file');
  expect(inodes()).toEqual(before);
  expect(readFileSync(join(folder, 'a/text'), 'utf8')).toBe('2');
  expect([stat('a/run').mode & 0o777, stat('a/text').mode & 0o777]).toEqual([0o755, 0o644]);
});
