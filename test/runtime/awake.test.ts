import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Awake, type SleepOptions } from '../../src/runtime/sleep/awake.ts';

function box(options: Partial<SleepOptions>) {
  let seconds = 0;
  const slept: string[] = [];
  const crowded: number[] = [];
  const awake = new Awake({
    idleSeconds: 0,
    maxAwake: 0,
    ...options,
    now: () => seconds * 1000,
    onError: (id) => slept.push(`${id} failed`),
    onCrowded: (count) => crowded.push(count),
  });
  function add(id: string, traits: { busy?: boolean; staysAwake?: boolean } = {}) {
    const sleeper = {
      id,
      up: true,
      busy: false,
      staysAwake: false,
      ...traits,
      meanwhile: () => {},
      isQuiet: async () => !sleeper.busy,
      async sleep(undisturbed: () => boolean) {
        await Promise.resolve();
        sleeper.meanwhile();
        if (sleeper.busy || !undisturbed()) return false;
        awake.remove(id);
        slept.push(id);
        return true;
      },
    };
    awake.add(sleeper);
    return sleeper;
  }
  function at(time: number): Promise<void> {
    seconds = time;
    return awake.tick();
  }
  return { awake, add, at, slept, crowded };
}

test('the idle time counts from the end of the last job or call', async () => {
  const { awake, add, at, slept } = box({ idleSeconds: 100 });
  const worker = add('worker', { busy: true });
  for (const id of ['idle', 'called']) add(id);
  add('always', { staysAwake: true });
  await at(0);
  await at(99);
  expect(slept).toEqual([]);
  worker.busy = false;
  awake.touch('called');
  await at(100);
  await at(199);
  expect(slept).toEqual(['idle']);
  await at(200);
  expect(slept).toEqual(['idle', 'worker', 'called']);
  expect(awake.ids()).toEqual(['always']);
});

test('a call during the last look, or a failure, puts the sleep off for a whole idle time', async () => {
  const { awake, add, at, slept } = box({ idleSeconds: 100 });
  const [called, failing] = [add('called'), add('failing')];
  called.meanwhile = () => awake.touch('called');
  failing.meanwhile = () => expect.unreachable();
  await at(0);
  await at(100);
  called.meanwhile = failing.meanwhile = () => {};
  await at(101);
  await at(200);
  expect(slept).toEqual(['failing failed']);
  await at(201);
  expect(slept).toEqual(['failing failed', 'called', 'failing']);
});

test('with no idle time and no cap nobody sleeps', async () => {
  const { awake, add, at } = box({});
  for (const id of 'ab') add(id);
  await at(0);
  await at(1e9);
  await awake.makeRoomFor('a');
  expect(awake.count).toBe(2);
});

test('when nobody is idle the cap gives way, and is met again once somebody is', async () => {
  const { awake, add, at, slept, crowded } = box({ maxAwake: 1 });
  add('worker', { busy: true });
  add('new');
  await awake.makeRoomFor('new');
  await at(59);
  expect([slept, crowded]).toEqual([[], [2]]);
  await at(60);
  expect(slept).toEqual(['new']);
});

test('the cap stops the longest idle, no more than it must, and never one at work or always awake', async () => {
  const person = fc.record({ busy: fc.boolean(), staysAwake: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(person), fc.integer({ min: 1, max: 6 }), async (people, maxAwake) => {
      const { awake, add, slept } = box({ maxAwake });
      for (const [index, traits] of people.entries()) add(String(index), traits);
      add('new');
      await Promise.all([awake.makeRoomFor('new'), awake.makeRoomFor('new')]);
      const idle = people.flatMap(({ busy, staysAwake }, index) => (busy || staysAwake ? [] : String(index)));
      expect(slept).toEqual(idle.slice(0, Math.max(0, people.length + 1 - maxAwake)));
    }),
  );
});

test('the order is that of use, not of waking', async () => {
  const { awake, add, at, slept } = box({ maxAwake: 2 });
  for (const id of ['first', 'second']) add(id);
  await at(1);
  awake.touch('first');
  add('third');
  await awake.makeRoomFor('third');
  expect(slept).toEqual(['second']);
});
