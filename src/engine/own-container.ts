import { existsSync, realpathSync } from 'node:fs';
import { type HostMount, hostMounts } from '../core/mount-table.ts';
import type { Container, Engine } from './engine.ts';

/** The container that this process runs in, if it is one of this engine's. */
export async function ownContainer(engine: Engine): Promise<Container | undefined> {
  const table = hostMounts();
  const id = containerIdIn(table);
  const found = id === undefined ? undefined : await engine.inspect(id);
  if (!found) return undefined;
  const mounts = found.mounts.map((mount) => ({
    ...mount,
    target: existsSync(mount.target) ? realpathSync(mount.target) : mount.target,
  }));
  const points = table.map(({ point }) => point);
  // A container that joins another's network is given that one's hostname file, and so its id.
  return mounts.every(({ target }) => points.includes(target)) ? { ...found, mounts } : undefined;
}

/**
 * Docker and Podman mount /etc/hostname from a folder that is named after the container. The host name itself can
 * be set, and cgroup v2 shows a container no id.
 */
export function containerIdIn(table: HostMount[]): string | undefined {
  const root = table.findLast(({ point }) => point === '/etc/hostname')?.root ?? '';
  return /\/([0-9a-f]{64})\/(?:userdata\/)?hostname$/.exec(root)?.[1];
}
