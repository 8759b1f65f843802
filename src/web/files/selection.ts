import { useMemo, useRef, useState } from 'react';
import type { FolderEntry } from './listing.ts';

export interface Selection {
  /** Those that are still there, in their order. */
  entries: FolderEntry[];
  has(name: string): boolean;
  /** With `range`, also all between it and the one before. */
  toggle(name: string, range: boolean): void;
  setAll(selected: boolean): void;
}

export function useSelection(all: FolderEntry[]): Selection {
  const [names, setNames] = useState(new Set<string>());
  const anchor = useRef<string>(undefined);
  const entries = useMemo(
    () => (names.size > 0 ? all.filter(({ name }) => names.has(name)) : []),
    [all, names],
  );
  // Or a file that comes back under the same name would be selected unasked.
  if (entries.length < names.size) setNames(new Set(entries.map(({ name }) => name)));
  return {
    entries,
    has: (name) => names.has(name),
    toggle(name, range) {
      const to = all.findIndex((entry) => entry.name === name);
      const last = range ? all.findIndex((entry) => entry.name === anchor.current) : -1;
      const from = last === -1 ? to : last;
      const next = new Set(names);
      for (const entry of all.slice(Math.min(from, to), Math.max(from, to) + 1)) {
        if (names.has(name)) next.delete(entry.name);
        else next.add(entry.name);
      }
      anchor.current = name;
      setNames(next);
    },
    setAll: (selected) => setNames(new Set(selected ? all.map(({ name }) => name) : [])),
  };
}
