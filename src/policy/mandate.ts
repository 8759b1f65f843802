import type { Origin } from './origin.ts';

/** What a delegated agent has from its caller. It gets the lesser of this and of what it would have by itself. */
export interface Mandate extends Pick<Origin, 'surface' | 'sandbox' | 'folder' | 'exchange'> {
  callers: string[];
  tools: string[];
  /** It is a review, or part of one, and so is not reviewed itself. */
  reviewing: boolean;
}
