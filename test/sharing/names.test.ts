import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderKey, folderNameSchema, slugOf } from '../../src/sharing/names.ts';

test.each([
  ['Città 2027', 'citta-2027'],
  ["Grandma's  recipes!", 'grandmas-recipes'],
  ['Ｆｕｌｌ width', 'full-width'],
  ['家庭 相册', '家庭-相册'],
  ['Йошкар-Ола', 'йошкар-ола'],
  ['../..', 'project'],
])('the slug of %s is %s', (name, slug) => {
  expect(slugOf(name)).toBe(slug);
});

test('a slug is always one short, plain name that looks itself up', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 120, size: 'max' }), (name) => {
      const slug = slugOf(name);
      expect(slug).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}-]*$/u);
      expect(Buffer.byteLength(slug)).toBeLessThanOrEqual(240);
      expect(slug.normalize().toLowerCase()).toBe(slug);
    }),
    { numRuns: 1000 },
  );
});

test('folder names that differ only in case or composition are the same', () => {
  expect(folderKey('STRASSE')).toBe(folderKey('Straße'));
  expect(folderKey('CITTA\u0300')).toBe(folderKey('città'));
  expect(folderKey('citta')).not.toBe(folderKey('città'));
});

test.each(['', '  ', 'a/b', '.hidden', '..', 'ReadMe.MD', 'a\nb', 'a\0b', 'a\u202eb', 'é'.repeat(128)])(
  '%j is no folder name',
  (name) => {
    expect(folderNameSchema.safeParse(name).success).toBe(false);
  },
);
