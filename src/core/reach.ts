import { z } from 'zod';
import { allowancesOf, includes } from './address-rules.ts';

export const NETWORK_MODES = ['internet', 'full', 'none'] as const;
export type NetworkMode = (typeof NETWORK_MODES)[number];

/** What somebody may connect to. Make one with `reachOf`, so that equal ones are equal as JSON. */
export interface Reach {
  mode: NetworkMode;
  /** What `internet` lets through all the same. */
  allow: string[];
}

export const NO_REACH: Reach = { mode: 'none', allow: [] };
export const FULL_REACH: Reach = { mode: 'full', allow: [] };

const reachSchema = z.object({ mode: z.enum(NETWORK_MODES), allow: z.array(z.string()) });

export function reachOf(mode: NetworkMode, allow: string[] = []): Reach {
  return { mode, allow: mode === 'internet' ? [...new Set(allow)].sort() : [] };
}

/** From the JSON in a label. */
export function parseReach(text = ''): Reach | undefined {
  try {
    return reachSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** True if `outer` reaches all that `inner` does. A range that only several entries cover counts as lost. */
export function covers(outer: Reach, inner: Reach): boolean {
  if (outer.mode === 'full' || inner.mode === 'none') return true;
  if (outer.mode !== inner.mode) return false;
  const allowed = allowancesOf(outer.allow);
  return allowancesOf(inner.allow).every((entry) => allowed.some((other) => includes(other, entry)));
}
