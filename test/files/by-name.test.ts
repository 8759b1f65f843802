import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byName } from '../../src/files/by-name.ts';

test('names come in order, each once, however few are sorted at a time', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ maxLength: 2 }), { size: 'medium' }), fc.nat(8), (names, atOnce) => {
      const entries = names.map((name) => ({ name }));
      expect([...byName(entries, atOnce)].map(({ name }) => name)).toEqual(names.toSorted());
    }),
  );
});
