import type { Computer } from './computer.ts';
import type { Host } from './host.ts';

/** Removes this installation's containers that belong to nobody, and the images that it has left behind. */
export async function prune(host: Host, computerOf: (id: string) => Computer): Promise<void> {
  const due = host.images.due();
  for (const [id, { state, image }] of await host.outline()) {
    if (!host.plan(id)) {
      if (!(await computerOf(id).revoke())) host.log.info({ computer: id }, 'orphaned container removed');
    } else if (state === 'stopped' && due.includes(image)) {
      await computerOf(id).power.dropOutdated();
    }
  }
  for (const image of await host.images.prune()) host.log.info({ image }, 'old image removed');
}
