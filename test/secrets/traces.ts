import { readdirSync, readFileSync } from 'node:fs';
import { docker } from '../support/docker.ts';

const TEMPORARY_FILES = 'find /tmp /run /dev/shm -type f -readable -exec cat {} + 2>&1; true';

/** What shows of these containers: to the engine, in their temporary files, and in their processes. */
export async function traces(ids: string[]): Promise<string> {
  const pids = readdirSync('/proc').filter(
    (pid) => /^\d+$/.test(pid) && ids.some((id) => readable(`/proc/${pid}/cgroup`).includes(id)),
  );
  return [
    await docker('inspect', ...ids),
    ...(await Promise.all(ids.map((id) => docker('exec', id, 'sh', '-c', TEMPORARY_FILES)))),
    ...pids.map((pid) => readable(`/proc/${pid}/environ`)),
    // The daemon's own calls of docker too.
    ...readdirSync('/proc').map((pid) => readable(`/proc/${pid}/cmdline`)),
  ].join('\n');
}

function readable(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}
