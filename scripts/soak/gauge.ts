import { readdirSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Berth, CLI, type Launch } from '../../test/support/berth.ts';
import { childrenOf } from '../faults/processes.ts';
import { until } from '../faults/until.ts';
import type { Sample, Third } from './verdict.ts';

// Resident memory follows the collector's moods, and would hide a slow leak.
const PROBE = `process.on('SIGUSR2', async () => {
  // Buffers are freed by another thread after a collection, and finalizers let go of more.
  for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(resolve, 200, gc()));
  const { heapUsed, external } = process.memoryUsage();
  console.log(JSON.stringify({ msg: 'heap', bytes: heapUsed + external }));
})`;

/** The daemon, able to say how much it holds. */
export const PROBED: Launch['program'] = [
  process.execPath,
  ['--expose-gc', `--import=data:text/javascript,${encodeURIComponent(PROBE)}`, CLI],
];

/** Longer than the client keeps an idle connection. */
const SETTLE_MS = 8000;

export function sample(berth: Berth): Sample {
  return {
    resident: berth.memory().now,
    descriptors: readdirSync(`/proc/${berth.pid}/fd`).length,
    children: childrenOf(Number(berth.pid)).length,
  };
}

export async function sampleAtRest(berth: Berth): Promise<Third['rest']> {
  await until('every computer sleeps', async () => {
    await sleep(1000);
    return (await berth.admin.computers.list()).computers.every(({ asleep }) => asleep);
  });
  await sleep(SETTLE_MS);
  const answers = berth.logged('heap').length;
  process.kill(Number(berth.pid), 'SIGUSR2');
  await until('the daemon gives its heap', () => berth.logged('heap').length > answers);
  // A chore may be under way at any one instant. What has leaked is there at all of them.
  const samples: Sample[] = [];
  while (samples.length < 6) samples.push(await sleep(500).then(() => sample(berth)));
  const least = (field: keyof Sample): number => Math.min(...samples.map((each) => each[field]));
  return {
    resident: least('resident'),
    descriptors: least('descriptors'),
    children: least('children'),
    heap: Number(berth.logged('heap').at(-1)?.bytes),
  };
}

/** What each descriptor leads to, for finding one that has leaked. */
export function openFiles({ pid }: Berth): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return basename(readlinkSync(`/proc/${pid}/fd/${fd}`)).replace(/^anon_inode:|:\[\d+\]$/, '');
    } catch {
      return [];
    }
  });
}
