import { expect, test } from 'vitest';
import { edit } from '../../../src/files/text/change.ts';
import { refusal } from '../../support/fixtures.ts';
import { filesOver } from '../../support/notes.ts';

test("a write that comes between an edit's read and its write is noticed and kept", async () => {
  const home = { 'a.txt': 'one\n' };
  const files = filesOver({ home }, () => {
    home['a.txt'] = 'one\nfrom the shell\n';
  });
  await expect(edit(files, 'a.txt', [{ old: 'one', new: '1', all: false }])).rejects.toMatchObject(
    refusal('precondition_failed', 'Read it again'),
  );
  expect(home['a.txt']).toBe('one\nfrom the shell\n');
});
