import { getEventListeners, once } from 'node:events';
import { expect, test } from 'vitest';
import { withDeadline } from '../../src/core/deadline.ts';

const reasonOf = (signal) => once(signal, 'abort').then(() => signal.reason);

test('work is ended by the time or by its caller, on whose signal nothing stays', async () => {
  const caller = new AbortController();
  expect(await withDeadline(0.001, caller.signal, reasonOf)).toMatchObject({ name: 'TimeoutError' });
  expect(await withDeadline(60, caller.signal, async () => 'done')).toBe('done');
  expect(getEventListeners(caller.signal, 'abort')).toEqual([]);

  const ended = withDeadline(60, caller.signal, reasonOf);
  caller.abort('left');
  expect(await ended).toBe('left');
  await expect(withDeadline(60, caller.signal, reasonOf)).rejects.toBe('left');
});
