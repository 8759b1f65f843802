import { parseSize } from '../core/sizes.ts';
import { docker } from './cli.ts';
import type { Limits } from './engine.ts';
import { limitFlags } from './flags.ts';

/** Refuses a memory limit below what is in use. So does cgroup v1, but v2 takes it and kills until it is met. */
export async function updateLimits(id: string, limits: Limits): Promise<void> {
  if (limits.memoryBytes > 0 && (await lowersMemory(id, limits.memoryBytes))) {
    const [used = ''] = (await docker(['stats', '--no-stream', '--format={{.MemUsage}}', id])).split(' ');
    // An engine that cannot read the cgroup says 0B.
    const bytes = parseSize(used);
    if (!bytes || bytes >= limits.memoryBytes) {
      // The others need not wait with it.
      if (limits.cpus || limits.pids) await updateLimits(id, { ...limits, memoryBytes: 0 });
      throw new Error(
        `The container uses ${bytes ? used : 'an unknown amount'} of memory, which the new limit may not hold.`,
      );
    }
  }
  await docker(['update', ...limitFlags(limits), id]);
}

/** Asked first, because the engine takes two seconds to say what is in use. */
async function lowersMemory(id: string, wanted: number): Promise<boolean> {
  const format = '--format={{.State.Running}} {{.HostConfig.Memory}}';
  const [running, limit] = (await docker(['container', 'inspect', format, id])).split(' ');
  return running === 'true' && wanted < (Number(limit) || Infinity);
}
