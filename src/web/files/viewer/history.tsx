import type { ReactNode } from 'react';

/** The changes to a memory store, a folder in it or one note. */
export function MemoryHistory({ path }: { path: string; writable: boolean }): ReactNode {
  return path;
}
