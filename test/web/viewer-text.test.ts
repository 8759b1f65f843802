import fc from 'fast-check';
import iconv from 'iconv-lite';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { decode, encode, unencodable } from '../../src/web/files/viewer/encoding.ts';
import { withEndings, withoutEndings } from '../../src/web/files/viewer/endings.ts';
import { rowsOf } from '../../src/web/files/viewer/rows.ts';

const lines = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r', '\r\n') });

test.each([
  ['utf-8', false],
  ['utf-8', true],
  ['utf-16le', true],
  ['utf-16le', false],
  ['utf-16be', true],
  ['utf-16be', false],
  ['windows-1252', false],
] as const)('text in %s (marked: %s) is read, and written back as it was', (charset, marked) => {
  const text = 'Città: “5 €” œuf Ÿ\r\nsecond line\n';
  const bytes = iconv.encode(text, charset, { addBOM: marked });
  expect(decode(bytes)).toEqual({ text, encoding: { charset, marked }, exact: true });
  expect(Buffer.from(encode(text, { charset, marked }))).toEqual(bytes);
});

test('what a save would damage is known', () => {
  expect(decode(Buffer.concat([Buffer.from('è già più'), Buffer.from([0xff])]))?.exact).toBe(false);
  expect(decode(Buffer.from([0xff, 0xfe, 0x41, 0, 0x42]))?.exact).toBe(false);
  expect(decode(iconv.encode('UTF-32 text', 'utf-32le', { addBOM: true }))).toBeUndefined();
  expect(unencodable('é € 🙂 ł', { charset: 'windows-1252', marked: false })).toBe('🙂');
});

test('an edit comes back as it was typed, and no edit changes nothing', () => {
  fc.assert(
    fc.property(lines, lines, (original, other) => {
      expect(withEndings(withoutEndings(original), original)).toBe(original);
      expect(withoutEndings(withEndings(withoutEndings(other), original))).toBe(withoutEndings(other));
    }),
  );
});

test('mixed line endings stay with their lines', () => {
  expect(withEndings('new\na\nB\nd\ne', 'a\r\nb\nc\r\nd\re\r\n')).toBe('new\r\na\r\nB\nd\re');
});

test('any cells are read back, whatever the delimiter', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', ' ', '"', '\n', 'é') });
  const rows = fc.array(fc.tuple(cell, cell, cell));
  fc.assert(
    fc.property(rows, fc.constantFrom(',', ';', '\t', '|'), (body, delimiter) => {
      const all = [['x', 'y', 'z'], ...body];
      expect(rowsOf(Papa.unparse(all, { delimiter, newline: '\n' }))).toEqual(all);
    }),
  );
});

test.each([
  ['Item;Price, EUR\nTea;1,5\n', ['Tea', '1,5']],
  ['Item,Note\nTea,hot; strong\n', ['Tea', 'hot; strong']],
  ['sep=,\na;b,c\n1;2,3\n', ['1;2', '3']],
  ['Name\nAnn\n', ['Ann']],
])('the second row of %j is %j', (text, row) => {
  expect(rowsOf(text)[1]).toEqual(row);
});
