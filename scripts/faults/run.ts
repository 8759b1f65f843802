import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { explain } from '../../src/core/errors.ts';
import { checkShell } from './check-reach.ts';
import { ACKNOWLEDGED, perform } from './perform.ts';
import type { Plan, Step } from './plan.ts';
import { Rig } from './rig.ts';
import { takeStep } from './step.ts';
import { World } from './world.ts';

type Counts = Record<string, number>;

export interface Tally {
  /** Those after which every check passed. */
  faults: Counts;
  /** For each kind of operation, how they ended. */
  operations: Record<string, Counts>;
  sleeps: number;
  wakes: number;
}

interface Watching {
  /** `errors` are the lines that the daemon logged as errors during it. */
  onStep?(step: Step, errors: string[]): void;
  /** Ends the run after the step that is under way. */
  signal?: AbortSignal;
}

/** Rejects at the first broken promise, with the seed, the step and what to run again. */
export async function runPlan(plan: Plan, { onStep, signal }: Watching = {}): Promise<Tally> {
  const rig = new Rig(Math.min(4, plan.users - 2));
  const world = new World(rig);
  const faults: Counts = {};
  const operations: Tally['operations'] = {};
  const journal: string[] = [];
  let current: Step | undefined;
  try {
    await rig.start();
    await world.populate(plan.users);
    for (const operation of plan.opening) {
      const outcome = await perform(world, operation);
      if (outcome !== ACKNOWLEDGED) throw new Error(`${operation.id} got ${outcome}.`);
    }
    for (const step of plan.steps) {
      if (signal?.aborted) break;
      current = step;
      const logged = rig.log.length;
      journal.push(`${Date.now()} step ${step.number}: ${step.fault}, victim ${step.victim}`);
      await takeStep(world, step, (operation, outcome) => {
        journal.push(`${Date.now()} ${JSON.stringify(operation)} ${outcome}`);
        operations[operation.kind] ??= {};
        add(operations[operation.kind] ?? {}, outcome);
      });
      add(faults, step.fault);
      onStep?.(step, rig.log.slice(logged).match(/^\{"level":[56]0.*/gm) ?? []);
    }
    for (const person of signal?.aborted ? [] : world.people) await checkShell(world, person);
    const times = (words: string): number => rig.log.split(words).length - 1;
    return { faults, operations, sleeps: times('"computer asleep"'), wakes: times('"it was asleep"') };
  } catch (error) {
    throw new Error(
      report(plan, current, error, { 'daemon.log': rig.log, 'operations.log': journal.join('\n') }),
    );
  } finally {
    await rig.destroy();
  }
}

function add(counts: Counts, name: string): void {
  counts[name] = (counts[name] ?? 0) + 1;
}

function report(
  { seed, users }: Plan,
  step: Step | undefined,
  error: unknown,
  logs: Record<string, string>,
): string {
  const folder = mkdtempSync(join(tmpdir(), 'berth-faults-'));
  for (const [name, text] of Object.entries(logs)) writeFileSync(join(folder, name), text);
  return [
    `Seed ${seed}, ${step ? `step ${step.number} (${step.fault})` : 'before the first step'}: ${explain(error)}`,
    `Run it again: npm run faults -- --seed ${seed} --users ${users} --faults ${step?.number ?? 1}`,
    `The logs are in ${folder}.`,
  ].join('\n');
}
