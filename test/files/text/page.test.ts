import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFile } from '../../../src/core/encoding.ts';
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
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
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
