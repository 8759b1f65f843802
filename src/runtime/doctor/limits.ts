import { MIB } from '../../core/limits.ts';
import type { Limits } from '../../engine/engine.ts';
import type { Computer } from '../computer.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';
import { shell } from './trial.ts';

// Both versions of cgroups. Without a cgroup namespace, version 2 shows the host's whole tree.
const READ = `cd /sys/fs/cgroup; own=.$(sed -n 's/^0:://p' /proc/self/cgroup); [ -e "$own/cgroup.controllers" ] && cd "$own"
grep -sH . memory.max cpu.max pids.max memory/memory.limit_in_bytes cpu/cpu.cfs_{quota,period}_us pids/pids.max`;
const NAMES = { memoryBytes: 'memory', cpus: 'CPU', pids: 'processes' } as const;
const KINDS = ['memoryBytes', 'cpus', 'pids'] as const;
const ENABLE =
  'enable those cgroup controllers. On a Raspberry Pi, add cgroup_enable=memory to cmdline.txt; for a rootless engine, have systemd delegate them.';

export async function tryLimits(computer: Computer): Promise<Verdict> {
  return judgeLimits(computer.host.site.limits, parseCgroup((await shell(computer, READ)).output));
}

/** From lines of `file:value`. Zero is no limit. */
export function parseCgroup(text: string): Limits {
  const values = new Map(text.split('\n').map((line) => [line.split(':')[0], line.split(':')[1]]));
  const [quota, period] = values.get('cpu.max')?.split(' ') ?? [
    values.get('cpu/cpu.cfs_quota_us'),
    values.get('cpu/cpu.cfs_period_us'),
  ];
  // Version 1 spells "none" as -1, or as the largest number that it has.
  const amount = (value: string | undefined): number =>
    Number(value) > 0 && Number.isSafeInteger(Number(value)) ? Number(value) : 0;
  return {
    memoryBytes: amount(values.get('memory.max') ?? values.get('memory/memory.limit_in_bytes')),
    cpus: amount(period) && amount(quota) / amount(period),
    pids: amount(values.get('pids.max') ?? values.get('pids/pids.max')),
  };
}

export function judgeLimits(asked: Limits, held: Limits): Verdict {
  // The kernel rounds memory to pages.
  const wrong = KINDS.filter((kind) => asked[kind] > 0 && Math.abs(held[kind] / asked[kind] - 1) > 0.002);
  if (wrong.length > 0) {
    return failure(
      `The engine was asked for ${describe(asked)}, but a container's cgroup has ${describe(held)}.`,
      `if the kernel has the controllers, upgrade the engine. Otherwise ${ENABLE}`,
    );
  }
  const lacking = KINDS.filter((kind) => held[kind] === 0).map((kind) => NAMES[kind]);
  if (lacking.length > 0) return warning(`The kernel does not limit: ${lacking.join(', ')}.`, ENABLE);
  return ok(`A container's cgroup has ${describe(held)}.`);
}

function describe({ memoryBytes, cpus, pids }: Limits): string {
  const memory = memoryBytes ? `${Math.round(memoryBytes / MIB)} MiB` : 'unlimited memory';
  return `${memory}, ${Number(cpus.toFixed(2)) || 'unlimited'} CPUs and ${pids || 'unlimited'} processes`;
}
