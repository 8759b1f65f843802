import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import yauzl from 'yauzl';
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

test('more entries than a plain ZIP can count are all in the index', async () => {
  const archive = await yauzl.fromBufferPromise(await buffer(await zip(entries(66_000), signal)));
  expect(archive.entryCount).toBe(66_001);
  let last = '';
  for await (const entry of archive.eachEntry()) last = entry.fileName;
  expect(last).toBe('folder/65999/');
});

test('too many entries, or paths too long in all, are refused before there is a stream', async () => {
  await expect(zip(entries(LIMITS.zipEntries), signal)).rejects.toThrow('200000 entries');
  await expect(zip(entries(Infinity, 'x'.repeat(4000)), signal)).rejects.toThrow('characters of paths');
  await expect(zip(entries(1, 'é'.repeat(33_000)), signal)).rejects.toThrow('bytes in one path');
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

test('a failure on the way ends the stream', async () => {
  let passes = 0;
  async function* entries() {
    if (++passes === 2) throw new Error('gone');
    yield folder;
  }
  await expect(buffer(await zip(entries, signal))).rejects.toThrow('gone');
});

test('a file is read at the pace of the reader, and closed when they leave', async () => {
  const seen = { pieces: 0, closed: false };
  const endless = {
    stat: { ...stat, size: 2 ** 40 },
    *read() {
      for (; ; seen.pieces++) yield Buffer.alloc(2 ** 18);
    },
    close() {
      seen.closed = true;
    },
  };
  async function* entries() {
    yield {
      type: 'file',
      trail: ['film.mp4'],
      path: '/root/film.mp4',
      backend: { open: async () => endless },
    };
  }
  const archive = await zip(entries, signal);
  await once(archive, 'readable');
  await sleep(50);
  archive.destroy();
  await once(archive, 'close');
  expect(seen.closed).toBe(true);
  expect(seen.pieces).toBeLessThan(8);
});
