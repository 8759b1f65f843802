import type { ReactNode } from 'react';

export interface ViewerProps {
  path: string;
  size: number;
  /** It changes whenever the file does. */
  version: string;
  writable: boolean;
}

export function Viewer({ path }: ViewerProps): ReactNode {
  return path;
}
