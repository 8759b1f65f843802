import { realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { mountsInside } from '../core/mount-table.ts';
import type { HostPaths } from '../engine/host-paths.ts';
import { isWithin } from '../namespace/paths.ts';

// Through these a container would reach the host's kernel or the engine, even read-only.
const SYSTEM_FOLDERS = [
  '/proc',
  '/sys',
  '/dev',
  '/var/lib/docker',
  '/var/lib/containers',
  '/run/user',
  '/run/docker.sock',
  '/run/containerd',
  '/run/podman',
];

/** The real path of a host directory, if it can be shared. Only the box's own admin reads these errors. */
export async function linkableDirectory(path: string): Promise<string> {
  if (!isAbsolute(path) || path.includes('\0')) throw refusal(path, 'it is not an absolute path');
  const real = await realpath(path).catch(() => undefined);
  if (!real || !(await stat(real)).isDirectory())
    throw refusal(path, 'it is not a directory that Berth can see');
  refuseOverlap(real, SYSTEM_FOLDERS, 'a folder of the system');

  // Engines before 25 leave a mount inside a read-only bind writable.
  const [nested] = mountsInside(real);
  if (nested)
    throw refusal(path, `another disk is mounted inside it, at ${nested.point}. Link each disk by itself`);
  return real;
}

/** By the daemon's names and by the host's, since a daemon in a container may have one folder under two. */
export function refuseClashes(
  real: string,
  writable: boolean,
  { dataFolder, linked, paths }: { dataFolder: string; linked: string[]; paths: HostPaths },
): void {
  const onHost = (path: string): string => paths.toHost(path) ?? path;
  for (const name of [(path: string) => path, onHost]) {
    refuseOverlap(name(real), SYSTEM_FOLDERS, 'a folder of the system');
    refuseOverlap(name(real), [name(dataFolder)], 'the data folder');
    // A writer of the outer one could swap the inner one for a link, which the engine would follow on the host.
    refuseOverlap(name(real), linked.map(name), 'another linked folder');
  }
  const obstacle = paths.obstacle(real, writable);
  if (obstacle) throw refusal(real, obstacle);
}

function refuseOverlap(real: string, others: string[], what: string): void {
  const other = others.find((each) => isWithin(real, each) || isWithin(each, real));
  if (other) throw refusal(real, `it overlaps ${what}, ${other}`);
}

function refusal(path: string, why: string): BerthError {
  return new BerthError('invalid_input', `${path} cannot be linked: ${why}.`);
}
