import type { ReactNode } from 'react';

export function AddModel(_: { onDone?(): void }): ReactNode {
  return null;
}
