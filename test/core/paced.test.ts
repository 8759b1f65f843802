import { expect, test } from 'vitest';
import { paced } from '../../src/core/paced.ts';

test('a loop that never waits lets others in', async () => {
  let served = false;
  setImmediate(() => (served = true));
  const seen = [];
  for await (const item of paced(['a', 'b'])) {
    seen.push([item, served]);
    for (const end = performance.now() + 6; performance.now() < end; );
  }
  expect(seen.at(-1)).toEqual(['b', true]);
});
