import type { Owner } from '../core/owner.ts';
import type { Settings } from '../core/settings.ts';
import type { ContainerSpec, EngineInfo, Label, Limits, Mount } from '../engine/engine.ts';

/** What one computer should have. The parts above the runtime supply it. */
export interface Plan {
  /** Whose it is, for the log. */
  title: string;
  mounts: PlannedMount[];
  /** Makes the mount points on the host exactly those of these mounts. */
  layOut(mounts: Mount[]): void;
}

export interface PlannedMount extends Mount {
  /** Left out while its source is missing. */
  optional?: boolean;
}

/** What all computers of one installation share. */
export interface Site {
  installation: string;
  owner: Owner;
  limits: Limits;
  guestFolder: string;
}

export const COMPUTER_LABEL = 'berth.computer';
export const GUEST_TARGET = '/opt/berth';
// Without site packages or PYTHON variables, so that nothing the user installs can break it.
export const PYTHON = ['/usr/lib/berth/berth-guest', '-ESBs', '-Xutf8'];

export function desiredSpec(site: Site, id: string, mounts: Mount[], image: string): ContainerSpec {
  const label = installationLabel(site);
  return {
    name: containerName(site, id),
    labels: { [label.key]: label.value, [COMPUTER_LABEL]: id },
    image,
    user: `${site.owner.uid}:${site.owner.gid}`,
    init: true,
    network: networkName(site),
    // With it, the container's root could leave a device node in a folder of the host.
    droppedCapabilities: ['MKNOD'],
    limits: site.limits,
    // The guest is mounted, not built in, so that it matches the daemon even in a container of an old image.
    mounts: [{ source: site.guestFolder, target: GUEST_TARGET, writable: false }, ...mounts],
  };
}

export function installationLabel(site: Site): Label {
  return { key: 'berth.installation', value: site.installation };
}

export function containerName(site: Site, id: string): string {
  return `berth-${site.installation}-${id}`;
}

export function networkName(site: Site): string {
  return `berth-${site.installation}`;
}

/** The engine drops a limit that it cannot enforce, which would otherwise look like drift for ever. */
export function enforceableLimits(
  settings: Pick<Settings, 'container_memory' | 'container_cpus' | 'container_pids'>,
  { enforces, cpus }: EngineInfo,
): Limits {
  return {
    memoryBytes: enforces.memory ? settings.container_memory : 0,
    cpus: enforces.cpus ? Math.round(Math.min(settings.container_cpus, cpus) * 100) / 100 : 0,
    pids: enforces.pids ? settings.container_pids : 0,
  };
}
