import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { zip } from '../../src/files/zip.ts';

const { signal } = new AbortController();
const stat = { size: 3, mode: 0o644, modifiedMs: 1e12 };
const backend = { open: async () => ({ stat, read: () => [Buffer.from('tea')], close() {} }) };

/** One file, and then empty folders. */
const entries = (folders: number, name = 'folder') =>
  async function* () {
    yield { type: 'file', trail: ['first'], path: '/root/first', backend };
    for (let count = 0; count < folders; count++) yield { type: 'directory', trail: [name, String(count)] };
  };

test('a long run of empty folders behind a file does not overflow the stack, and all are in the index', async () => {
  const bytes = await buffer(await zip(entries(12_000), signal));
  const end = bytes.subarray(-22);
  const index = bytes.toString('latin1', end.readUInt32LE(16));
  expect(end.readUInt16LE(10)).toBe(12_001);
  expect(index.match(/first|folder\/\d+\//g)).toHaveLength(12_001);
});

test('too many entries, or paths too long in all, are refused before there is a stream', async () => {
  await expect(zip(entries(LIMITS.zipEntries), signal)).rejects.toThrow('200000 entries');
  await expect(zip(entries(Infinity, 'x'.repeat(4000)), signal)).rejects.toThrow('characters of paths');
});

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
