import { expect, test } from 'vitest';
import { zip } from '../../src/files/zip.ts';

const folder = { type: 'directory', trail: ['a'], path: '/root/a' };

test('a reader who leaves during the count gets no archive', async () => {
  const leaving = new AbortController();
  async function* entries() {
    yield folder;
    leaving.abort(new Error('left'));
  }
  await expect(zip(entries, leaving.signal)).rejects.toThrow('left');
});

test('an archive that fails with nobody listening throws nowhere', async () => {
  let passes = 0;
  async function* entries() {
    if (++passes === 2) throw new Error('gone');
    yield folder;
  }
  const archive = await zip(entries, new AbortController().signal);
  await new Promise((resolve) => archive.once('close', resolve));
  expect(archive.errored).toMatchObject({ message: 'gone' });
});
