import { MIB } from '../core/limits.ts';
import type { ContainerSpec, Limits, Mount } from '../engine/engine.ts';

export interface Drift {
  /** `revoke` is a recreate that cannot wait, because the container holds access that its user has lost. */
  remedy: 'update' | 'recreate' | 'revoke';
  reason: string;
}

const AXES: Record<string, (spec: ContainerSpec) => string> = {
  image: (spec) => spec.image,
  user: (spec) => spec.user,
  init: (spec) => (spec.init ? 'on' : 'off'),
  network: (spec) => spec.network,
  profile: (spec) => `without ${spec.droppedCapabilities.toSorted().join(', ') || 'restrictions'}`,
};

/** How a container differs from what it should be. Members read the reasons, so they name no host path. */
export function drift(desired: ContainerSpec, observed: ContainerSpec): Drift[] {
  const drifts = mountDrift(desired.mounts, observed.mounts);
  for (const [axis, read] of Object.entries(AXES)) {
    const [from, to] = [read(observed), read(desired)];
    if (from !== to) drifts.push({ remedy: 'recreate', reason: `${axis} changed from ${from} to ${to}` });
  }
  const [from, to] = [describeLimits(observed.limits), describeLimits(desired.limits)];
  if (from !== to) drifts.push({ remedy: 'update', reason: `limits changed from ${from} to ${to}` });
  return drifts;
}

export function mountDrift(desired: Mount[], observed: Mount[]): Drift[] {
  const missing = new Map(desired.map((mount) => [mount.target, mount]));
  const sources = new Map(desired.map((mount) => [mount.source, mount]));
  const drifts: Drift[] = [];
  for (const held of observed) {
    const allowed = sources.get(held.source);
    if (!allowed) {
      drifts.push({ remedy: 'revoke', reason: `access to ${held.target} ended` });
    } else if (held.writable && !allowed.writable) {
      drifts.push({ remedy: 'revoke', reason: `${held.target} became read-only` });
    } else if (held.target !== allowed.target) {
      drifts.push({ remedy: 'recreate', reason: `${held.target} moved to ${allowed.target}` });
    } else if (held.writable !== allowed.writable) {
      drifts.push({ remedy: 'recreate', reason: `${held.target} became writable` });
    }
    if (allowed) missing.delete(allowed.target);
  }
  for (const target of missing.keys()) drifts.push({ remedy: 'recreate', reason: `${target} was added` });
  return drifts;
}

export function reasonsFor(drifts: Drift[], ...remedies: Drift['remedy'][]): string[] {
  return drifts.filter(({ remedy }) => remedies.includes(remedy)).map(({ reason }) => reason);
}

function describeLimits({ memoryBytes, cpus, pids }: Limits): string {
  return `${Math.round(memoryBytes / MIB)} MiB, ${Number(cpus.toFixed(2))} CPUs, ${pids} processes`;
}
