import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import yauzl from 'yauzl';
import { bytesOf, modeOf } from '../../src/core/zip-entry.ts';
import { ending, indexRecord } from '../../src/core/zip-records.ts';
import { writeZip } from '../../src/core/zip-writer.ts';

const files = fc.array(
  fc.record({
    name: fc
      .tuple(fc.string({ unit: 'grapheme' }), fc.constantFrom('.txt', '.JPG'))
      .map((parts) => parts.join('')),
    mode: fc.integer({ min: 0o100000, max: 0o100777 }),
    seconds: fc.integer({ min: 0, max: 2 ** 31 - 1 }),
    content: fc
      .tuple(fc.constantFrom(0, 1, 900, 65_536, 65_537, 300_000), fc.uint8Array({ minLength: 1 }))
      .map(([size, pattern]) => Buffer.alloc(size, pattern)),
  }),
  { maxLength: 5 },
);

test('another reader finds each name, mode, time and byte, even of a file that has shrunk', async () => {
  await fc.assert(
    fc.asyncProperty(files, fc.constantFrom(0, 0, 70_000, 5e9), async (written, shrunk) => {
      const members = written.map(({ content, seconds, ...rest }) => ({
        ...rest,
        modifiedMs: seconds * 1000,
        size: content.length + shrunk,
        bytes: [content.subarray(0, 100), content.subarray(100)],
      }));
      const bytes = await buffer(Readable.from(writeZip(members)));
      const archive = await yauzl.fromBufferPromise(bytes, { decodeStrings: false });
      const read = [];
      for await (const entry of archive.eachEntry()) {
        const content = await buffer(Readable.from(bytesOf(archive, entry)));
        const seconds = entry.getLastModDate().getTime() / 1000;
        read.push({ name: String(entry.fileNameRaw), mode: modeOf(entry), seconds, content });
      }
      const brief = (list) => list.map((each) => ({ ...each, content: each.content.toString('base64') }));
      expect(brief(read)).toEqual(brief(written));
    }),
    { numRuns: 60 },
  );
});

test.each([-1e12, 0, 1e13, 1e17])(
  'a time out of the format’s range, %d, is written all the same',
  async (modifiedMs) => {
    const bytes = await buffer(
      Readable.from(writeZip([{ name: 'a', mode: 0, modifiedMs, size: 0, bytes: [] }])),
    );
    const { value: entry } = await (await yauzl.fromBufferPromise(bytes)).eachEntry().next();
    expect(entry.getLastModDate({ forceDosFormat: true }).getFullYear()).toBe(modifiedMs > 0 ? 2107 : 1980);
  },
);

test('a file and an index that begin past 4 GiB are found', async () => {
  const [offset, start] = [5e9, 6e9];
  const sizes = { checksum: 0, size: 7, packedSize: 5 };
  const record = indexRecord({
    name: Buffer.from('far'),
    mode: 0,
    modifiedMs: 0,
    offset,
    deflated: true,
    ...sizes,
  });
  const tail = Buffer.concat([record, ending({ count: 1, start, end: start + record.length })]);
  class Sparse extends yauzl.RandomAccessReader {
    _readStreamForRange(from, to) {
      const gap = Buffer.alloc(Math.max(0, start - from));
      return Readable.from([gap, tail.subarray(Math.max(0, from - start), to - start)], {
        objectMode: false,
      });
    }
  }
  const archive = await yauzl.fromRandomAccessReaderPromise(new Sparse(), start + tail.length);
  expect((await archive.eachEntry().next()).value).toMatchObject({
    fileName: 'far',
    relativeOffsetOfLocalHeader: offset,
    uncompressedSize: 7,
    compressedSize: 5,
  });
});
