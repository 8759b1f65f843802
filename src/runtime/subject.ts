import type { Confinement } from './confinement.ts';
import type { Host } from './host.ts';
import type { Link } from './link.ts';
import type { ComputerRecord } from './records.ts';

/** One computer, as a reconcile sees it. */
export interface Subject {
  id: string;
  /** For the log. */
  readonly title: string;
  host: Host;
  link: Link;
  record: ComputerRecord;
  /** What a caller is told once it must no longer exist. */
  farewell: string;
  /** That of its container, which may be tighter than its plan while a recreate waits. */
  confinement: Confinement | undefined;
}
