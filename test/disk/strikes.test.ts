import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { type Strike, Strikes } from '../../src/disk/strikes.ts';

const ANSWERS = {
  idle: async () => ({ writers: [], written: 0 }),
  writing: async () => ({ writers: [{ id: '1', name: 'dd' }], written: 0 }),
  silent: () => Promise.reject(new Error('No answer in time.')),
  hanging: () => new Promise(() => undefined),
};

/** Each guest is another person's. Gives who is stopped first, by their place, and at which strike. */
async function firstStop(guests: (keyof typeof ANSWERS)[], more: Partial<Strike>) {
  const stopped: number[] = [];
  const suspects = guests.map((kind, id) => ({
    user: { id },
    computer: {
      id,
      link: { admitted: { glance: ANSWERS[kind] } },
      record: { leaveNotice() {} },
      power: { halt: async () => stopped.push(id) },
    },
  }));
  const strikes = new Strikes({ audit: { record() {} } });
  for (let strike = 1; strike <= 10; strike++)
    if (await strikes.strike(suspects, { grown: 1e7, urgent: false, ...more })) return { strike, stopped };
}

test('silence alone stops nobody, where somebody else may be the writer', async () => {
  expect(await firstStop(['silent', 'idle'], { stops: 'likely' })).toBeUndefined();
  expect(await firstStop(['silent', 'silent'], { stops: 'seen' })).toBeUndefined();
  expect(await firstStop(['silent', 'writing'], { stops: 'seen' })).toEqual({ strike: 4, stopped: [1] });
});

test('a silent one is stopped once nobody else can be the writer', async () => {
  expect(await firstStop(['silent'], { stops: 'anybody' })).toEqual({ strike: 4, stopped: [0] });
  expect(await firstStop(['idle', 'silent'], { stops: 'seen' })).toEqual({ strike: 4, stopped: [1] });
});

test('a disk in danger does not wait for a starved guest', async () => {
  const danger = { stops: 'likely', outOfTime: nextTurn() };
  expect(await firstStop(['idle', 'hanging'], danger)).toEqual({ strike: 1, stopped: [1] });
});
