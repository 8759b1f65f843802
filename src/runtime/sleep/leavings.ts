import { z } from 'zod';
import type { Channel } from '../channel/channel.ts';
import { type Finished, readFinished } from '../saved-results.ts';
import { desiredSpec } from '../spec.ts';
import type { Subject } from '../subject.ts';

/** What a container has that would end with it. */
export interface Leavings {
  finished: Finished[];
  /** A sealed one has files in folders that are kept in memory. */
  scratchUsed: boolean;
}

const busySchema = z.object({ busy: z.boolean() });
const scratchSchema = z.object({ used: z.boolean() });

/** Unlike `Link.isIdle`, it never makes the computer look busy to somebody else who asks meanwhile. */
export async function isQuiet(channel: Channel): Promise<boolean> {
  if (channel.calls > 0) return false;
  const { busy } = busySchema.parse(await channel.glance({ op: 'busy' }));
  return !busy && channel.calls === 0;
}

/** Undefined if it must stay awake. This changes nothing, so the sleep can still be called off. */
export async function readLeavings(subject: Subject, channel: Channel): Promise<Leavings | undefined> {
  const { id, host, confinement } = subject;
  const plan = host.plan(id);
  if (!plan || !(await isQuiet(channel))) return undefined;
  const { scratch = [] } = desiredSpec(host.site, id, { ...plan, ...confinement }, host.images.tag);
  // The engine may put files of its own in /run.
  const folders = scratch.map(({ target }) => target).filter((target) => target !== '/run');
  const scratchUsed =
    folders.length > 0 && scratchSchema.parse(await channel.glance({ op: 'usage_scratch', folders })).used;
  // For a sandbox those are the only place to work in. It ends by itself within a day.
  if (scratchUsed && plan.onDemand) return undefined;
  return { scratchUsed, finished: await readFinished((request) => channel.glance(request)) };
}
