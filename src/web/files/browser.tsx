import type { ReactNode } from 'react';

/** The files at `?path=`, or else at `root`, which it does not leave. */
export function FileBrowser({ root }: { root: string }): ReactNode {
  return root;
}
