import { useLayoutEffect } from 'react';
import { createStore } from '../store.ts';

// Longer than a double click.
const STEADY_MS = 600;
const steady = createStore(false);
let timer: number | undefined;

/**
 * False for a moment after any request that waits has come or gone. That moves the others, so a click that was
 * meant for one would approve another, unread.
 */
export function useSteady(): boolean {
  useLayoutEffect(() => {
    unsettle();
    return unsettle;
  }, []);
  return steady.use();
}

function unsettle(): void {
  steady.set(false);
  clearTimeout(timer);
  timer = window.setTimeout(() => steady.set(true), STEADY_MS);
}
