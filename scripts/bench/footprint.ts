import { readdirSync, readFileSync } from 'node:fs';
import { MIB } from '../../src/core/limits.ts';
import { docker } from './callers.ts';

/**
 * The PSS, in MiB and by name, of every process in an installation's containers or with one's id among its
 * arguments, which is how their shims and docker clients are found. The engine must be on this machine.
 */
export async function footprint(installation: string): Promise<Map<string, number>> {
  const filter = `--filter=label=berth.installation=${installation}`;
  const ids = new Set((await docker('ps', '--all', '--quiet', '--no-trunc', filter)).split('\n'));
  const byName = new Map<string, number>();
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const mentioned = (read(pid, 'cgroup') + read(pid, 'cmdline')).match(/[0-9a-f]{64}/g) ?? [];
    if (!mentioned.some((id) => ids.has(id))) continue;
    const name = read(pid, 'comm').trim();
    byName.set(name, (byName.get(name) ?? 0) + pss(pid));
  }
  return byName;
}

export function pss(pid: string | number): number {
  return (Number(/^Pss:\s+(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1] ?? 0) * 1024) / MIB;
}

/** Empty if the process has ended. Any other failure would make the sum too small. */
function read(pid: string | number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (cause) {
    if (['ENOENT', 'ESRCH'].includes(String((cause as NodeJS.ErrnoException).code))) return '';
    throw new Error("Reading other users' memory figures needs root.", { cause });
  }
}
