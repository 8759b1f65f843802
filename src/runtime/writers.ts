import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import type { Request } from './channel/channel.ts';
import type { Computer } from './computer.ts';

// runtime-image/guest/disk.py is the other side. All that it says is a hint, which only its own user pays for.

const amount = z
  .int()
  .min(0)
  .max(2 ** 50);
const sightingSchema = z.object({
  writers: z.array(z.object({ id: z.string().max(64), name: z.string().max(64) })).max(LIMITS.diskWriters),
  /** By all of its processes so far, those that have ended too. */
  written: amount,
});

export type Sighting = z.output<typeof sightingSchema>;

/** By mount point, whether writing there is the trouble. `/` stands for the rest, and for deleted files. */
export type Places = Record<string, boolean>;

/**
 * Ends the commands that are filling these places, and tells their user why. `widely` looks for longer, and also
 * takes those whose files could not be seen. Undefined if the guest gives no proper answer.
 */
export async function endWriters(
  computer: Computer,
  { places, widely, why }: { places: Places; widely: boolean; why: string },
): Promise<Sighting | undefined> {
  const request = { op: 'disk_find', places, widely, most: LIMITS.diskWriters };
  const sighting = sightingSchema.safeParse(await ask(computer, request)).data;
  if (!sighting?.writers.length) return sighting;
  const names = [...new Set(sighting.writers.map(({ name }) => JSON.stringify(name)))].slice(0, 5);
  const notice = `Berth ended ${names.join(', ')}, which kept writing. ${why}`;
  // First, so that it goes out with the result of the command itself.
  computer.record.leaveNotice(notice);
  await ask(computer, { op: 'disk_end', ids: sighting.writers.map(({ id }) => id), notice });
  return sighting;
}

/** The last resort, which needs no help from the guest. The next call starts the container again. */
export function stopContainer(computer: Computer, why: string): Promise<void> {
  return computer.power.halt(
    `Berth stopped this computer, because the writing went on. Its processes ended, and its files are kept. ${why}`,
  );
}

/** What deleted files still take because a process holds them open. No walk can see them. */
export async function unlinkedBytes(computer: Computer): Promise<number> {
  return z.object({ bytes: amount }).safeParse(await ask(computer, { op: 'disk_unlinked' })).data?.bytes ?? 0;
}

async function ask({ link }: Computer, request: Request): Promise<unknown> {
  return link.admitted?.glance(request, LIMITS.diskGuestSeconds).catch(() => undefined);
}
