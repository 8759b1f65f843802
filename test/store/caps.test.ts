import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { DEFAULT_GROUP } from '../../src/policy/group.ts';
import { Groups } from '../../src/policy/groups.ts';
import { Binaries } from '../../src/secrets/binaries.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';

const db = openDatabase(':memory:', SYSTEM_MIGRATIONS);

test('at the limit no security group is added, and those that exist can still be changed', () => {
  const groups = new Groups(db);
  const save = (name: string) => groups.save({ ...groups.get(DEFAULT_GROUP), name });
  for (let count = groups.names().length; count < LIMITS.securityGroups; count++) save(`g${count}`);
  expect(() => save('more')).toThrow('Delete one first');
  expect(() => save(DEFAULT_GROUP)).not.toThrow();
});

test('the same holds for registered binaries', () => {
  const binaries = new Binaries(db);
  const save = (name: string) =>
    binaries.save(name, { path: '/usr/bin/true', subcommands: null, variables: ['A'] });
  for (let count = binaries.list().length; count < LIMITS.secretBinaries; count++) save(`b${count}`);
  expect(() => save('more')).toThrow('Delete one first');
  expect(binaries.save('git', { timeout: 5 }).timeout).toBe(5);
});
