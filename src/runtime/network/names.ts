import { digest } from '../../core/digest.ts';
import type { Reach } from '../../core/reach.ts';

export const NO_NETWORK = 'none';
/** Every bridge of Berth's has a name that begins so. */
export const BRIDGE_PREFIX = 'berth';
/** On a network and on its containers: their reach, as JSON. */
export const REACH_LABEL = 'berth.reach';

/**
 * One network for each distinct reach, so a network's rules never change and a container cannot pose as another.
 * With `alone`, it is that computer's only.
 */
export function networkName(installation: string, { mode, allow }: Reach, alone?: string): string {
  if (mode === 'none') return NO_NETWORK;
  const shared = `berth-${installation}-${allow.length > 0 ? digest({ allow: allow.join() }) : mode}`;
  return alone ? `${shared}-${alone}` : shared;
}

/** Linux allows 15 characters. */
export function bridgeName(network: string): string {
  return `${BRIDGE_PREFIX}${digest({ network })}`.slice(0, 15);
}

export function tableName(installation: string): string {
  return `berth_${installation}`;
}
