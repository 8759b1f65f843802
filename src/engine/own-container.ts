import { existsSync, readFileSync, realpathSync } from 'node:fs';
import type { Container, Engine } from './engine.ts';

/** The container that this process runs in, if it is one of this engine's. */
export async function ownContainer(engine: Engine): Promise<Container | undefined> {
  const table = existsSync('/proc/self/mountinfo') ? readFileSync('/proc/self/mountinfo', 'utf8') : '';
  const { id, points } = readMountTable(table);
  const found = id === undefined ? undefined : await engine.inspect(id);
  if (!found) return undefined;
  const mounts = found.mounts.map((mount) => ({
    ...mount,
    target: existsSync(mount.target) ? realpathSync(mount.target) : mount.target,
  }));
  // A container that joins another's network is given that one's hostname file, and so its id.
  return mounts.every(({ target }) => points.includes(target)) ? { ...found, mounts } : undefined;
}

/**
 * Docker and Podman mount /etc/hostname from a folder that is named after the container. The host name itself can
 * be set, and cgroup v2 shows a container no id.
 */
export function readMountTable(mountinfo: string): { id: string | undefined; points: string[] } {
  const rows = mountinfo
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [, , , root = '', point = ''] = line.split(' ');
      return {
        root,
        point: point.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(parseInt(code, 8))),
      };
    });
  const root = rows.findLast(({ point }) => point === '/etc/hostname')?.root ?? '';
  return {
    id: /\/([0-9a-f]{64})\/(?:userdata\/)?hostname$/.exec(root)?.[1],
    points: rows.map(({ point }) => point),
  };
}
