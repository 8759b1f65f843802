export interface ViewerProps {
  path: string;
  size: number;
  /** It changes whenever the file does. */
  version: string;
  writable: boolean;
}
