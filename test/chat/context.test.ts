import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { toSummarise } from '../../src/chat/compaction.ts';
import { Feed } from '../../src/chat/feed.ts';
import { Narrator } from '../../src/chat/relay/narrator.ts';
import { promptOf } from '../../src/chat/request.ts';
import { resultOf } from '../../src/chat/results.ts';
import { tokensIn } from '../../src/chat/tokens.ts';
import { Turns } from '../../src/chat/turns.ts';
import { LIMITS } from '../../src/core/limits.ts';

const usage = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
const model = { id: 'm', takes: [] };
const text = fc.integer({ min: 1, max: 3000 }).map((size) => 'x'.repeat(size));

/** Turns of a user's message, rounds of calls whose results come in any order, and a reply. */
const conversation = fc
  .array(
    fc.record({ text, rounds: fc.array(fc.array(text, { minLength: 1, maxLength: 3 }), { maxLength: 3 }) }),
    {
      minLength: 1,
      maxLength: 6,
    },
  )
  .map((turns) =>
    turns
      .flatMap(({ text, rounds }, turn) => [
        { role: 'user', text },
        ...rounds.flatMap((results, round) => {
          const id = (index: number) => `${turn}-${round}-${index}`;
          const parts = results.map((_, index) => ({
            type: 'call',
            id: id(index),
            name: 't',
            arguments: '{}',
          }));
          const answers = results.map((text, index) => ({
            role: 'tool',
            call_id: id(index),
            name: 't',
            text,
          }));
          return [{ role: 'assistant', parts, usage, model: 'm' }, ...answers.reverse()];
        }),
        { role: 'assistant', parts: [{ type: 'text', text }], usage, model: 'm' },
      ])
      .slice(0, -1)
      .map((entry, index) => ({ ...entry, seq: index + 1 })),
  );

test("compaction never parts a result from its call, and keeps the user's last message", () => {
  fc.assert(
    fc.property(
      conversation,
      fc.integer({ min: 500, max: 20_000 }),
      fc.boolean(),
      (entries, contextTokens, overflowed) => {
        const old = toSummarise(entries, { contextTokens, fixedTokens: 100, overflowed });
        expect(old).toEqual(entries.slice(0, old.length));
        expect(entries[old.length]?.role).not.toBe('tool');
        if (entries.at(-1).role === 'user') expect(old).not.toContain(entries.at(-1));
        if (overflowed && entries.length > 1) expect(old.length).toBeGreaterThanOrEqual(entries.length - 1);
      },
    ),
  );
});

test('large files bring on a summary however few their tokens, which spares the newest', () => {
  const media = [{ kind: 'pdf', tokens: 258, data: { length: LIMITS.contextMediaBytes / 4 } }];
  const entries = Array.from({ length: 5 }, () => [
    { role: 'assistant', parts: [], usage },
    { role: 'tool', text: 'A scan', media },
  ]).flat();
  const fit = { contextTokens: 200_000, fixedTokens: 100, overflowed: false };
  expect(toSummarise(entries.slice(0, 8), fit)).toEqual([]);
  expect(toSummarise(entries, fit)).toHaveLength(8);
});

test('a reader who is behind still learns that the text so far is void', async () => {
  const feed = new Feed();
  const narrator = new Narrator();
  const events = feed.read(0, new AbortController().signal);
  feed.push({ type: 'text', delta: 'Void' });
  narrator.tell((await events.next()).value);
  feed.push({ type: 'retry', reason: 'Cut', wait_seconds: 0 });
  feed.push({
    type: 'message',
    message: { role: 'assistant', seq: 1, text: 'Whole', tool_calls: [], usage },
  });
  feed.settle();
  feed.close();
  for await (const event of events) narrator.tell(event);
  expect(narrator.text).toMatch(/begins again.*\n\nWhole$/);
});

test('each request begins with the one before it', () => {
  fc.assert(
    fc.property(conversation, (entries) => {
      const whole = promptOf('prefix', entries, model, 'openai');
      for (const [index, { role }] of entries.entries()) {
        if (role !== 'assistant') continue;
        const earlier = promptOf('prefix', entries.slice(0, index), model, 'openai');
        expect(whole.slice(0, earlier.length)).toEqual(earlier);
      }
    }),
    { numRuns: 30 },
  );
});

test('a result is cut to about its room, and never within a character', () => {
  const long = fc.string({
    unit: fc.constantFrom('a', 'é', '漢', '😀'),
    minLength: 1,
    maxLength: 3000,
    size: 'max',
  });
  fc.assert(
    fc.property(long, fc.integer({ min: 200, max: 1000 }), (text, room) => {
      const { wording = text } = resultOf({ id: 'a', name: 't' }, { text, data: {} }, room);
      expect(wording.isWellFormed()).toBe(true);
      expect(tokensIn(wording)).toBeLessThan(1.3 * room + 30);
    }),
  );
});

test('a reader of any speed is told every reply whole, once', async () => {
  const replies = fc.array(fc.array(fc.stringMatching(/^[a-z]{1,4}$/), { minLength: 1, maxLength: 4 }), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(replies, fc.infiniteStream(fc.boolean()), async (all, reads) => {
      const feed = new Feed();
      const narrator = new Narrator();
      const reading = (async () => {
        for await (const event of feed.read(0, new AbortController().signal)) narrator.tell(event);
      })();
      const push = async (event) => {
        feed.push(event);
        if (reads.next().value) await new Promise(setImmediate);
      };
      for (const [index, deltas] of all.entries()) {
        for (const delta of deltas) await push({ type: 'text', delta });
        const message = { role: 'assistant', seq: index + 1, text: deltas.join(''), tool_calls: [], usage };
        await push({ type: 'message', message });
        feed.settle();
      }
      feed.close();
      await reading;
      expect(narrator.text).toBe(all.map((deltas) => deltas.join('')).join('\n\n'));
    }),
  );
});

test('a message that comes while Berth stops is kept, and its turn is left for the next start', async () => {
  const store = { get: () => ({}), entries: () => [], lastSeq: () => 0, append: vi.fn() };
  const openTurns = { save: vi.fn(), delete: vi.fn() };
  const given = { agents: { get() {} }, models: { forChat() {} }, explain: (error) => error };
  const turns = new Turns({ store, openTurns, ...given });
  const conversation = { id: 'c', user_id: 'u' };
  turns.close();
  await turns.start(conversation, {}, { role: 'user', text: 'Late' }).done;
  expect(store.append.mock.calls.map(([, entry]) => entry.text)).toEqual(['Late']);
  expect([openTurns.save.mock.calls.length, openTurns.delete.mock.calls.length]).toEqual([1, 0]);
  await expect(turns.events(conversation, 1).next()).rejects.toMatchObject({ code: 'interrupted' });
});

test.each([
  ['forbidden', (_, user) => (user.active = false)],
  ['interrupted', (turns) => turns.close()],
])('a long history is stored no further once the account or Berth has gone (%s)', async (code, end) => {
  const user = { active: true };
  const store = { get: () => ({}), entries: () => [], lastSeq: () => 0, atomically: vi.fn() };
  const turns = new Turns({ store, userOf: () => user });
  store.atomically.mockImplementation(() => end(turns, user));
  await expect(turns.seed({ id: 'c', user_id: 'u' }, [[], []])).rejects.toMatchObject({ code });
  expect(store.atomically).toHaveBeenCalledOnce();
});
