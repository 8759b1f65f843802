import { AsyncLocalStorage } from 'node:async_hooks';

// Ambient, because every layer words paths, down to a back end's faults. It changes no path's meaning.
const inFull = new AsyncLocalStorage<boolean>();
let users = 0;

/** With `absolute`, replies spell paths in full during `work`: their reader's relative paths start outside the home. */
export function spelling<T>(absolute: boolean, work: () => Promise<T>): Promise<T> {
  if (absolute === spellsInFull()) return work();
  users++;
  return inFull
    .run(absolute, async () => work())
    .finally(() => {
      // While it is on, every promise of the daemon's costs more.
      if (--users === 0) inFull.disable();
    });
}

export function spellsInFull(): boolean {
  return inFull.getStore() ?? false;
}
