import type { Origin } from '../policy/origin.ts';
import type { Principal } from '../policy/principal.ts';

export interface Assignment {
  agent: string;
  task: string;
  isolated: boolean;
  /** For an isolated one: the caller's files and folders to copy in. */
  inputs: string[];
}

export interface Delegator {
  principal: Principal;
  origin: Origin;
  signal: AbortSignal;
}

export interface Review {
  reviewer: string;
  /** `failed` means that the reviewer gave no answer. */
  verdict: 'approved' | 'rejected' | 'failed';
  feedback: string;
  /** How often the work was sent back. */
  revisions: number;
}

export interface Delegated {
  /** Also that of its conversation. */
  id: string;
  agent: string;
  /** `rejected` is by its reviewer. */
  outcome: 'done' | 'rejected' | 'failed';
  /** The agent's last reply. */
  report: string;
  /** Why it failed. */
  problem: string | null;
  review: Review | null;
  /** The files that an isolated one handed back. */
  outputs: string[];
  /** What was in its outputs/ and was not handed back. */
  refused: { name: string; reason: string }[];
}

/** Runs a task agent to its end. The daemon supplies it. */
export type Delegate = (assignment: Assignment, delegator: Delegator) => Promise<Delegated>;
