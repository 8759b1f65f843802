import type { Host } from './host.ts';
import type { Link } from './link.ts';
import type { ComputerRecord } from './records.ts';

/** One computer, as a reconcile sees it. */
export interface Subject {
  id: string;
  host: Host;
  link: Link;
  record: ComputerRecord;
}
