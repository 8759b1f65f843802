import { MIB } from '../core/limits.ts';
import type { Owner } from '../core/owner.ts';
import type { Settings } from '../core/settings.ts';
import type { ContainerSpec, EngineInfo, EngineKind, Label, Limits, Mount } from '../engine/engine.ts';
import { HOME } from '../namespace/paths.ts';
import { COMPUTER_LABEL, type Confinement, INSTALLATION_LABEL } from './confinement.ts';
import { networkName, REACH_LABEL } from './network/names.ts';

/** What one computer should have. The parts above the runtime supply it. */
export interface Plan extends Confinement {
  /** Whose it is, for the log. */
  title: string;
  mounts: PlannedMount[];
  /** For the times in its notices. */
  timeZone?: string;
  /** Lowers the installation's limits. */
  atMost?: Pick<Limits, 'memoryBytes' | 'cpus'>;
  /** It is started only for a call. */
  onDemand?: boolean;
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
  engineKind: EngineKind;
  /** It cannot keep the members of one network apart, and answers their DNS questions on the host. */
  podman?: boolean;
  owner: Owner;
  limits: Limits;
  guestFolder: string;
}

export { COMPUTER_LABEL };
export const NETWORK_LABEL = 'berth.network';
export const STOP_GRACE_SECONDS = 2;
export const GUEST_TARGET = '/opt/berth';
// Without site packages or PYTHON variables, so that nothing the user installs can break it.
export const PYTHON = ['/usr/lib/berth/berth-guest', '-ESBs', '-Xutf8'];

export function desiredSpec(
  site: Site,
  id: string,
  plan: Omit<Plan, 'title' | 'layOut'>,
  image: string,
): ContainerSpec {
  const { sealed, reach, mounts, atMost = site.limits } = plan;
  const network = networkName(site.installation, reach, site.podman ? id : undefined);
  const limits = {
    memoryBytes: Math.min(site.limits.memoryBytes, atMost.memoryBytes),
    cpus: Math.min(site.limits.cpus, atMost.cpus),
    pids: site.limits.pids,
  };
  return {
    name: containerName(site, id),
    labels: {
      [INSTALLATION_LABEL]: site.installation,
      [COMPUTER_LABEL]: id,
      [NETWORK_LABEL]: network,
      [REACH_LABEL]: JSON.stringify(reach),
    },
    image,
    user: userOf(site),
    init: true,
    network,
    // With these two, root could leave a device node on the host, and pose as a neighbour on the bridge.
    droppedCapabilities: sealed ? ['ALL'] : ['MKNOD', 'NET_RAW'],
    sealed,
    limits,
    // The guest is mounted, not built in, so that it matches the daemon even in a container of an old image.
    mounts: [{ source: site.guestFolder, target: GUEST_TARGET, writable: false }, ...mounts],
    scratch: sealed ? scratchFolders(mounts, limits.memoryBytes || 1024 * MIB) : [],
  };
}

export function userOf({ owner }: Site): string {
  return `${owner.uid}:${owner.gid}`;
}

export function installationLabel(site: Site): Label {
  return { key: INSTALLATION_LABEL, value: site.installation };
}

export function containerName(site: Site, id: string): string {
  return `berth-${site.installation}-${id}`;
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

/** They count as memory. Even when all are full there must be room for the command that empties them. */
function scratchFolders(mounts: Mount[], memoryBytes: number): ContainerSpec['scratch'] {
  const hasHome = mounts.some(({ target }) => target === HOME);
  const shares = {
    ...(hasHome ? { '/tmp': 1 / 2 } : { '/tmp': 1 / 4, [HOME]: 1 / 4 }),
    '/var/tmp': 1 / 16,
    '/run': 1 / 64,
  };
  return Object.entries(shares).map(([target, share]) => ({
    target,
    bytes: Math.floor(memoryBytes * share),
  }));
}
