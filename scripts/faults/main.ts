import { parseArgs } from 'node:util';
import { makePlan } from './plan.ts';
import { runPlan } from './run.ts';

const { values } = parseArgs({
  options: {
    faults: { type: 'string', default: '500' },
    seed: { type: 'string', default: '1' },
    users: { type: 'string', default: '20' },
    plan: { type: 'boolean', default: false },
  },
});
const size = { faults: Number(values.faults), seed: Number(values.seed), users: Number(values.users) };
if (!Object.values(size).every(Number.isSafeInteger) || size.faults < 1 || size.users < 4) {
  console.error('Usage: npm run faults -- [--faults 500] [--seed 1] [--users 20, at least 4] [--plan]');
  process.exit(2);
}
const plan = makePlan(size);

if (values.plan) {
  for (const step of plan.steps) console.log(JSON.stringify(step));
} else {
  // Ending at once would leave an engine and a mount behind.
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());
  try {
    const tally = await runPlan(plan, {
      signal: stopping.signal,
      onStep: ({ number, fault }, errors) =>
        console.log([`${Math.round(process.uptime())} s: ${number} ${fault}`, ...errors].join('\n  ')),
    });
    const passed = Object.values(tally.faults).reduce((sum, count) => sum + count, 0);
    console.log(
      tally,
      `\nSeed ${plan.seed}: ${passed} of ${size.faults} faults ran, and every check passed.`,
    );
    if (passed < size.faults) process.exitCode = 130;
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 1;
  }
}
