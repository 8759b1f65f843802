import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFile } from '../../../src/core/encoding.ts';
import { LIMITS } from '../../../src/core/limits.ts';
import { countBytes } from '../../../src/files/text/count-bytes.ts';
import { formatOf } from '../../../src/files/text/format.ts';
import { readPage } from '../../../src/files/text/page.ts';
import { Reader } from '../../../src/files/text/reader.ts';
import { SAVED_AS } from '../../support/texts.ts';

// In UTF-16, some of these hold the byte of a line break.
const text = fc.string({
  unit: fc.constantFrom('a', ' ', '\n', '\r\n', 'é', '€', '😀', 'Ċ', '਀', 'Ā'),
  maxLength: 80,
});
const save = fc.constantFrom('UTF-8', 'UTF-8 with a BOM', 'UTF-16LE with a BOM', 'UTF-16BE with a BOM');
const pieceSize = fc.integer({ min: 1, max: 40 });

function page(bytes, size, range, limits?) {
  async function* pieces() {
    // One buffer for all, as a file of the host gives them.
    const reused = Buffer.alloc(size);
    for (let at = 0; at < bytes.length; at += size) yield reused.subarray(0, bytes.copy(reused, 0, at));
  }
  return readPage(new Reader(pieces()), formatOf(bytes, true), range, limits);
}

const linesOf = (whole) => whole.match(/[^\n]*\n|[^\n]+/g) ?? [];

test('following the pages gives the whole text once, each page within its limits and numbered truly', async () => {
  const limits = fc.record({
    pageLines: fc.integer({ min: 1, max: 5 }),
    pageBytes: fc.integer({ min: 4, max: 30 }),
  });
  await fc.assert(
    fc.asyncProperty(text, save, pieceSize, limits, async (whole, saved, size, limits) => {
      let read = '';
      for (let at = { line: 1, skipBytes: 0 }; at; ) {
        expect(at.line).toBe(read.split('\n').length);
        const { content, next, truncated, totalLines } = await page(SAVED_AS[saved](whole), size, at, limits);
        expect(linesOf(content).length).toBeLessThanOrEqual(limits.pageLines);
        expect(Buffer.byteLength(content, saved.includes('16') ? 'utf16le' : 'utf8')).toBeLessThanOrEqual(
          limits.pageBytes,
        );
        expect([truncated, totalLines]).toEqual(next ? [true, undefined] : [false, linesOf(whole).length]);
        read += content;
        at = next;
      }
      expect(read).toBe(whole);
    }),
  );
});

test('a range gives exactly its lines, and is not called truncated', async () => {
  await fc.assert(
    fc.asyncProperty(text, save, pieceSize, fc.nat(8), fc.nat(4), async (whole, saved, size, skip, more) => {
      const range = { line: skip + 1, endLine: skip + 1 + more, skipBytes: 0 };
      const { content, truncated, totalLines, next } = await page(SAVED_AS[saved](whole), size, range);
      const lines = linesOf(whole);
      expect([content, truncated]).toEqual([lines.slice(skip, range.endLine).join(''), false]);
      expect(next?.line ?? totalLines).toBe(Math.min(range.endLine + 1, lines.length));
    }),
  );
});

test('UTF-16 with no mark is known in scripts other than Latin', () => {
  for (const whole of ['Привет, мир\nвторая строка\n', '购物清单\r\n牛奶和面包\r\n']) {
    expect(decodeFile(SAVED_AS['UTF-16LE'](whole))).toBe(whole);
    expect(decodeFile(SAVED_AS['UTF-16BE'](whole))).toBe(whole);
  }
});

test('one damaged byte does not make UTF-8 something else, however late the first accent comes', () => {
  const bytes = Buffer.concat([Buffer.from(`${'x'.repeat(300_000)} é è `), Buffer.from([0xff])]);
  expect(decodeFile(bytes)?.slice(-5)).toBe('é è \ufffd');
});

test('a line that never ends is given up on', async () => {
  const piece = Buffer.alloc(1 << 20, 'x');
  async function* endless() {
    for (;;) yield piece;
  }
  await expect(
    readPage(new Reader(endless()), formatOf(piece, false), { line: 2, skipBytes: 0 }),
  ).rejects.toMatchObject({ code: 'too_large' });
});

test('in a huge file, a line that must lie too far in is refused unread', async () => {
  const piece = Buffer.from('x\n'.repeat(100));
  const read = (size) => {
    const reader = new Reader(Readable.from([piece]), undefined, size);
    return readPage(reader, formatOf(piece, false), { line: 2 * LIMITS.pageOffsetBytes, skipBytes: 0 });
  };
  expect(await read(LIMITS.pagedFileBytes)).toMatchObject({ totalLines: 100 });
  await expect(read(LIMITS.pagedFileBytes + 1)).rejects.toMatchObject({ code: 'too_large' });
});

test('bytes are counted truly at any offset and in any run', () => {
  const runs = fc.array(fc.tuple(fc.constantFrom(0, 10, 11, 138, 255), fc.oneof(fc.nat(3), fc.nat(1500))));
  fc.assert(
    fc.property(runs, fc.nat(7), (each, offset) => {
      const bytes = Buffer.concat(each.map(([byte, count]) => Buffer.alloc(count, byte))).subarray(offset);
      expect(countBytes(bytes, 10)).toBe(bytes.filter((byte) => byte === 10).length);
    }),
  );
});
