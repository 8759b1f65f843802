import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkShell, checkTools } from './check-reach.ts';
import { checkAccounts, checkCommands, checkDatabases, checkFiles } from './check-records.ts';
import { Violation } from './model.ts';
import { ACKNOWLEDGED, perform, runCounted } from './perform.ts';
import type { Operation, Step } from './plan.ts';
import { STRIKES } from './strike.ts';
import { until } from './until.ts';
import type { World } from './world.ts';

export type Witness = (operation: Pick<Operation, 'id' | 'kind'>, outcome: string) => void;

/** Work, a fault in the middle of it, and every check. */
export async function takeStep(world: World, step: Step, witness: Witness): Promise<void> {
  const victim = world.person(step.victim);
  const strike = STRIKES[step.fault];
  const release = await holdCommand(world, step, witness);

  const slow = runLanes(world, step.lanes, step.answers, witness);
  await slow.reached;
  await sleep(step.delayMs);
  const quick = runLanes(world, step.bursts, step.burstAnswers, witness);
  await quick.reached;
  await strike.cause(world.rig, victim);
  await Promise.all([release(), slow.done, quick.done]);
  await strike.mend?.(world.rig);

  await checkEverything(world, step.examined);
  const write = {
    kind: 'write',
    place: 'home',
    lines: 1,
    user: step.victim,
    id: `after${step.number}`,
  } as const;
  const outcome = await perform(world, write);
  if (outcome !== ACKNOWLEDGED) throw new Violation('recovery', `The next write got ${outcome}.`);
}

async function checkEverything(world: World, shells: number[]): Promise<void> {
  await checkAccounts(world);
  await Promise.all(shells.map((user) => checkShell(world, world.person(user))));
  checkDatabases(world);
  await Promise.all(
    world.people.map(async (person) => {
      checkCommands(world, person);
      await checkFiles(world, person);
      await checkTools(world, person);
    }),
  );
}

/** Resolves once the victim has a command running, which goes on until it is released. */
async function holdCommand(world: World, step: Step, witness: Witness): Promise<() => Promise<void>> {
  const victim = world.person(step.victim);
  const id = `held${step.number}`;
  const latch = world.onHost(victim, 'home', id);
  writeFileSync(latch, '');
  let outcome: string | undefined;
  const running = runCounted(world, victim, id, `while [ -e ${id} ]; do sleep 0.2; done`).then((ended) => {
    outcome = ended;
    witness({ id, kind: 'command' }, ended);
  });
  running.catch(() => undefined);
  await until("the victim's command has begun", () => {
    if (outcome)
      throw new Violation('recovery', `${victim.username}'s command got ${outcome} before any fault.`);
    return readdirSync(world.onHost(victim, 'home', 'ran')).some((mark) => mark.startsWith(`${id}.`));
  });
  return () => {
    rmSync(latch);
    return running;
  };
}

/** `reached` resolves when that many operations have ended, so a slow machine meets the fault at the same point. */
function runLanes(
  world: World,
  lanes: Operation[][],
  answers: number,
  witness: Witness,
): { reached: Promise<unknown>; done: Promise<unknown> } {
  let reach!: () => void;
  const enough = new Promise<void>((resolve) => {
    reach = resolve;
  });
  let left = answers;
  if (left === 0) reach();
  const done = Promise.all(
    lanes.map(async (lane) => {
      for (const operation of lane) {
        witness(operation, await perform(world, operation));
        if (--left === 0) reach();
      }
    }),
  );
  return { reached: Promise.race([enough, done]), done };
}
