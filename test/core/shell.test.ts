import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/core/shell.ts';

test('any text comes through bash as one word', () => {
  const unit = fc.constantFrom(...`a=~ '"\`$(){}[]*?!#&|;<>\\\n-é`);
  const words = fc.sample(fc.string({ unit }), 500);
  const { stdout } = execaSync('bash', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`]);
  expect(stdout.split('\0').slice(0, -1)).toEqual(words);
});
