import { z } from 'zod';
import { BerthError, hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Request } from './channel/channel.ts';
import type { Computer } from './computer.ts';

const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const gaugeSchema = z.object({ used: amount, limit: amount.positive() });
const usageSchema = z.object({ memory: gaugeSchema, cpu: gaugeSchema, processes: z.int().min(0) });

const LAST_SECOND = 1e11;
const processSchema = z.object({
  id: z.string().regex(/^\d{1,10}-\d{1,20}$/),
  pid: z.int(),
  name: z.string().max(64),
  command: z.string().max(LIMITS.processCommandBytes + 1),
  started_at: amount.max(LAST_SECOND).transform((seconds) => new Date(seconds * 1000).toISOString()),
  memory: amount,
  cpu: amount,
  connector: z.boolean(),
});
const listingSchema = z.object({
  processes: z.array(processSchema).max(LIMITS.listedProcesses),
  truncated: z.boolean(),
});

/** Memory is in bytes, and `cpu` in processors. */
export type Usage = z.output<typeof usageSchema>;
export type RunningProcess = z.output<typeof processSchema>;
export type ProcessListing = z.output<typeof listingSchema>;

/** Null unless the computer is awake and answers. runtime-image/guest/usage.py is the other side. */
export async function readUsage(computer: Computer): Promise<Usage | null> {
  try {
    return usageSchema.safeParse(await glance(computer, { op: 'usage_read' })).data ?? null;
  } catch {
    // One computer in trouble must not hide the others from an admin.
    return null;
  }
}

/** The largest first. */
export async function listProcesses(computer: Computer): Promise<ProcessListing> {
  const limits = { most: LIMITS.listedProcesses, command_bytes: LIMITS.processCommandBytes };
  const listing = await glance(computer, { op: 'usage_list', ...limits });
  return listing === undefined ? { processes: [], truncated: false } : listingSchema.parse(listing);
}

/** With all that descends from it. */
export async function endProcess(computer: Computer, id: string): Promise<void> {
  if (!computer.link.admitted)
    throw new BerthError('not_found', 'This computer is not awake, so it has no such process.');
  await computer.call({ op: 'usage_end', id });
}

/** Looking never starts a container, and as a standing call it does not make one busy either. */
export async function glance(computer: Computer, request: Request): Promise<unknown> {
  const signal = AbortSignal.timeout(LIMITS.usageSeconds * 1000);
  try {
    return await computer.link.admitted?.call(request, { signal, standing: true });
  } catch (error) {
    if (hasCode(error, 'interrupted')) return undefined;
    if (!signal.aborted) throw error;
    throw new BerthError('conflict', 'This computer does not answer. If that lasts, restart it.');
  }
}
