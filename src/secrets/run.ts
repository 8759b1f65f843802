import type { Computer } from '../runtime/computer.ts';
import type { Binary } from './binaries.ts';
import type { Choice, Wanted } from './choose.ts';

/** One call of run_with_secret, as the code for a kind of binary sees it. */
export interface Run {
  binary: Binary;
  args: string[];
  /** Absolute. */
  workdir: string;
  stdin?: string;
  /** The user's own, which must never be sent a secret. */
  computer: Computer;
  /** Their plain variables, for what runs there. */
  variables: Record<string, string>;
  signal: AbortSignal;
  choose(wanted?: Pick<Wanted, 'host' | 'ssh'>): Choice;
  /** Audits the use, and gives a short-lived computer that is gone when this returns. */
  withSecret<T>(choice: Choice, work: (computer: Computer, signal: AbortSignal) => Promise<T>): Promise<T>;
}
