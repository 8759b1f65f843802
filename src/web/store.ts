import { useSyncExternalStore } from 'react';

export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** A hook. */
  use(): Value;
}

/** One value that components follow, and that code outside them can set. */
export function createStore<Value>(value: Value, onSet?: (value: Value) => void): Store<Value> {
  const listeners = new Set<() => void>();
  const get = (): Value => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    get,
    set(next) {
      value = next;
      onSet?.(next);
      for (const listener of listeners) listener();
    },
    use: function useStore() {
      return useSyncExternalStore(subscribe, get);
    },
  };
}

/** A choice that this browser remembers, if it may. `apply` runs at once too. */
export function createPreference<Value extends string>(
  name: string,
  choices: readonly Value[],
  fallback: Value,
  apply: (value: Value) => void,
): Store<Value> {
  const key = `berth.${name}`;
  const stored = attempt(() => localStorage.getItem(key));
  const first = choices.find((choice) => choice === stored) ?? fallback;
  apply(first);
  return createStore(first, (value) => {
    attempt(() => localStorage.setItem(key, value));
    apply(value);
  });
}

/** Storage throws where cookies are blocked or the disk is full. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
