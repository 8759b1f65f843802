import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Possible } from '../../scripts/faults/model.ts';
import { FAULTS, makePlan } from '../../scripts/faults/plan.ts';
import { runPlan } from '../../scripts/faults/run.ts';
import { judge, type Third } from '../../scripts/soak/verdict.ts';

test('every promise holds after each kind of fault', { timeout: 900_000 }, async () => {
  const plan = makePlan({ seed: 11, users: 4, faults: FAULTS.length });
  const { faults, operations } = await runPlan(plan);
  expect(faults).toEqual(Object.fromEntries(FAULTS.map((fault) => [fault, 1])));
  expect(Object.keys(operations).sort().join(' ')).toBe(
    'append command edit grant install rename revoke upload write',
  );
  // A command is held open through each fault, and cannot be answered by a daemon that was killed.
  expect(operations.command).toMatchObject({ unreachable: expect.any(Number) });
});

test('a plan depends on its seed alone, and a longer one begins with the shorter', () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 4, max: 20 }), (seed, users) => {
      const { steps } = makePlan({ seed, users, faults: 3 });
      expect(makePlan({ seed, users, faults: 5 }).steps.slice(0, 3)).toEqual(steps);
      expect(makePlan({ seed: seed + 1, users, faults: 3 }).steps).not.toEqual(steps);
      for (const { lanes, bursts } of steps) {
        const owners = [...lanes, ...bursts].map(([{ user }]) => user);
        expect(new Set(owners).size).toBe(owners.length);
      }
    }),
    { numRuns: 10 },
  );
});

test('the model allows a change that was not acknowledged to be whole or absent, until it is seen', () => {
  const file = new Possible('a');
  file.apply((old) => `${old}bb`, false);
  file.apply((old) => `${old}c`, true);
  expect(['a', 'abb', 'abc', 'abbc', 'ac'].map((seen) => file.settle(seen))).toEqual([
    false,
    false,
    false,
    true,
    false,
  ]);
});

test('the soak finds each kind of growth, and forgives a warm-up', () => {
  const third = (more = 0): Third => {
    const sample = { resident: 200 + more, descriptors: 30 + more, children: more };
    return { busy: [sample], rest: { ...sample, heap: 70 + more } };
  };
  const cold = { ...third(), busy: [{ resident: 100, descriptors: 10, children: 0 }] };
  expect(judge([cold, third(), third()]).filter(({ flat }) => !flat)).toEqual([]);
  expect(judge([third(), third(25), third(50)]).filter(({ flat }) => flat)).toEqual([]);
});
