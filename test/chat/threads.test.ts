import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Threads } from '../../src/chat/relay/threads.ts';

const OWNER = ['ann', 'assistant'];
const THREAD = { conversation: 'c', briefing: '' };
const user = (text: string) => ({ role: 'user', text });

async function finds(kept, sent, owner = OWNER) {
  const threads = new Threads();
  await threads.put(OWNER, kept, THREAD);
  return (await threads.take(owner, sent)) === THREAD;
}

test('a long history is found however an app reflowed it, and not once a character differs', async () => {
  const text = 'a 😀'.repeat(20_000);
  await fc.assert(
    fc.asyncProperty(fc.nat(19_999), fc.stringMatching(/^[ \n\t]{1,9}$/), async (word, spaces) => {
      const withInside = (more: string) => [user(text.slice(0, word * 4) + more + text.slice(word * 4))];
      expect(await finds([user(text)], [user(spaces), ...withInside(spaces)])).toBe(true);
      expect(await finds([user(text)], withInside('b'))).toBe(false);
    }),
    { numRuns: 10 },
  );
});

test('a role, the end of a message and the owner all count', async () => {
  expect(await finds([user('a')], [{ role: 'assistant', text: 'a' }])).toBe(false);
  expect(await finds([user('a'), user('b')], [user('a user b')])).toBe(false);
  expect(await finds([user('a')], [user('a')], ['bob', 'assistant'])).toBe(false);
});
