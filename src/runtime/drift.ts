import { MIB } from '../core/limits.ts';
import type { ContainerSpec, Limits, Mount } from '../engine/engine.ts';
import { confinementOf, describeChange, losses } from './confinement.ts';

export interface Drift {
  /** `revoke` is a recreate that cannot wait, because the container holds access that its user has lost. */
  remedy: 'update' | 'attach' | 'recreate' | 'revoke';
  reason: string;
}

export interface Mounted {
  /** All that the container has had since it started. An open handle outlives its mount. */
  held: Mount[];
  /** What its paths lead to now. */
  visible: Mount[];
}

const AXES: Record<string, (spec: ContainerSpec) => string> = {
  image: (spec) => spec.image,
  user: (spec) => spec.user,
  init: (spec) => (spec.init ? 'on' : 'off'),
  // Engines differ in how they spell "all capabilities", so for a sealed one the list is not compared.
  profile: ({ sealed, droppedCapabilities }) =>
    sealed ? 'sealed' : `open (without ${droppedCapabilities.toSorted().join(', ') || 'restrictions'})`,
};

/** How a container differs from what it should be. Members read the reasons, so they name no host path. */
export function drift(
  desired: ContainerSpec,
  observed: ContainerSpec,
  mounted: Mounted = { held: observed.mounts, visible: observed.mounts },
): Drift[] {
  const [held, allowed] = [confinementOf(observed), confinementOf(desired)];
  const lost = losses(held, allowed).map((reason): Drift => ({ remedy: 'revoke', reason }));
  const drifts = [...lost, ...mountDrift(desired.mounts, mounted)];
  if (lost.length > 0) return drifts;
  if (observed.network !== desired.network)
    drifts.push({ remedy: 'recreate', reason: describeChange(held.reach, allowed.reach) });
  for (const [axis, read] of Object.entries(AXES)) {
    const [from, to] = [read(observed), read(desired)];
    if (from !== to) drifts.push({ remedy: 'recreate', reason: `${axis} changed from ${from} to ${to}` });
  }
  const [from, to] = [describeLimits(observed.limits), describeLimits(desired.limits)];
  if (from !== to) drifts.push({ remedy: 'update', reason: `limits changed from ${from} to ${to}` });
  return drifts;
}

function mountDrift(desired: Mount[], { held, visible }: Mounted): Drift[] {
  const allowed = new Map(desired.map((mount) => [mount.source, mount]));
  const lost = held.flatMap(({ source, target, writable }) => {
    const now = allowed.get(source);
    if (!now) return `access to ${target} ended`;
    return writable && !now.writable ? `${now.target} became read-only` : [];
  });
  if (lost.length > 0) return [...new Set(lost)].map((reason) => ({ remedy: 'revoke', reason }));

  const missing = missingMounts(desired, visible);
  // A mount that was attached over others would hide them.
  const covers = missing.some(({ target }) => visible.some((mount) => mount.target.startsWith(`${target}/`)));
  const gained = missing.map(({ source, target }) => {
    const old = visible.find((mount) => mount.source === source);
    if (!old) return `${target} was added`;
    return old.target === target ? `${target} became writable` : `${old.target} moved to ${target}`;
  });
  return gained.map((reason) => ({ remedy: covers ? 'recreate' : 'attach', reason }));
}

export function missingMounts(desired: Mount[], present: Mount[]): Mount[] {
  const key = ({ source, target, writable }: Mount): string => `${source}\0${target}\0${writable}`;
  const keys = new Set(present.map(key));
  return desired.filter((mount) => !keys.has(key(mount)));
}

export function reasonsFor(drifts: Drift[], ...remedies: Drift['remedy'][]): string[] {
  return drifts.filter(({ remedy }) => remedies.includes(remedy)).map(({ reason }) => reason);
}

function describeLimits({ memoryBytes, cpus, pids }: Limits): string {
  return `${Math.round(memoryBytes / MIB)} MiB, ${Number(cpus.toFixed(2))} CPUs, ${pids} processes`;
}
