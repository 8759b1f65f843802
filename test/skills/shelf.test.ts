import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Shelf } from '../../src/skills/shelf.ts';
import { scratchFolder } from '../support/fixtures.ts';
import { drop } from '../support/skills.ts';

/** A file where `previous/` belongs keeps the old skill from moving, as another owner would; also for root. */
function stuckShelf(files: Record<string, string>) {
  const top = scratchFolder();
  drop(top, { 'skills/a/v': 'old', 'skills.work/previous': '', ...files });
  return {
    top,
    shelf: new Shelf(join(top, 'skills')),
    mend: () => rmSync(join(top, 'skills.work/previous')),
    version: () => readFileSync(join(top, 'skills/a/v'), 'utf8'),
  };
}

test('an install that failed is not finished by the next start', async () => {
  const { top, shelf, mend, version } = stuckShelf({ 'new/v': 'new' });
  await expect(shelf.put('a', join(top, 'new'))).rejects.toThrow();
  mend();
  shelf.recover();
  expect(version()).toBe('old');
});

test('an install that cannot be finished stops neither the start nor the next install', async () => {
  const { top, shelf, mend, version } = stuckShelf({ 'skills.work/ready/a/v': 'cut short', 'new/v': 'new' });
  shelf.recover();
  expect(version()).toBe('old');
  mend();
  await shelf.put('a', join(top, 'new'));
  expect(version()).toBe('new');
  expect(readdirSync(join(top, 'skills.work/ready'))).toEqual([]);
});

test("a late install does not make a deleted user's folder again", async () => {
  const user = join(scratchFolder(), 'user');
  await expect(new Shelf(join(user, 'skills')).withScrap(async () => undefined)).rejects.toThrow();
  expect(existsSync(user)).toBe(false);
});
