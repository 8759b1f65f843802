import { covers, FULL_REACH, NO_REACH, parseReach, type Reach } from '../core/reach.ts';
import type { ContainerSpec } from '../engine/engine.ts';
import { NO_NETWORK, networkName, REACH_LABEL } from './network/names.ts';

export const INSTALLATION_LABEL = 'berth.installation';
export const COMPUTER_LABEL = 'berth.computer';

/** What a container is kept from, apart from its mounts. */
export interface Confinement {
  /** A read-only root, no capabilities, no new privileges, and temporary folders from which nothing runs. */
  sealed: boolean;
  reach: Reach;
}

/** By the network that it is really on. One that Berth did not choose has no firewall. */
export function confinementOf({ sealed, network, labels }: ContainerSpec): Confinement {
  if (network === NO_NETWORK) return { sealed, reach: NO_REACH };
  const reach = parseReach(labels[REACH_LABEL]);
  const installation = labels[INSTALLATION_LABEL] ?? '';
  const ours =
    reach &&
    [undefined, labels[COMPUTER_LABEL]].some((alone) => network === networkName(installation, reach, alone));
  return { sealed, reach: ours ? reach : FULL_REACH };
}

/** What `held` gives that `allowed` does not, in words for a member. */
export function losses(held: Confinement, allowed: Confinement): string[] {
  return [
    ...(allowed.sealed && !held.sealed ? ['profile changed from open to sealed'] : []),
    ...(covers(allowed.reach, held.reach) ? [] : [describeChange(held.reach, allowed.reach)]),
  ];
}

export function describeChange(from: Reach, to: Reach): string {
  if (from.mode !== to.mode) return `network changed from ${from.mode} to ${to.mode}`;
  return from.allow.join() === to.allow.join() ? 'network changed' : "the network's allow-list changed";
}
