import { setTimeout as sleep } from 'node:timers/promises';

/** Far above what anything takes on a busy machine, so that only a hang reaches it. */
export const PATIENCE_MS = 120_000;

export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Waited in vain until ${what}.`);
    await sleep(100);
  }
}
