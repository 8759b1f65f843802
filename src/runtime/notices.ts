import { wallClock } from '../core/wall-clock.ts';
import type { Report, RestoreOutcome } from './reports.ts';

const LOG = '/var/log/berth-restore.log';

export function runawayNotice({ name, limit }: Report['runaways'][number]): string {
  return `A command (${JSON.stringify(name)}) reached the limit of ${limit} processes, so Berth ended all of its own.`;
}

export function pendingNotice(
  { reasons, deadline }: { reasons: string[]; deadline: number },
  zone = 'UTC',
): string {
  return (
    `Pending: ${reasons.join('; ')}. Berth restarts this computer to apply that once its processes ` +
    `have ended, and by ${wallClock(deadline, zone)} ${zone} at the latest.`
  );
}

/** What a user is told about the restore of their system packages. One that went well is not news. */
export function restoreNotice({ state, names }: RestoreOutcome): string | undefined {
  if (state === 'done') return undefined;
  if (state === 'slow') {
    return `Berth is still restoring this computer's system packages, so some are missing for now. ${LOG} shows how far it is.`;
  }
  if (state === 'sealed') {
    return 'This computer is sealed, so the system packages that were added with apt are not in it. They stay on record.';
  }
  if (state === 'damaged') {
    return "The record of this computer's system packages was damaged, so none was restored. Install them again.";
  }
  const which = names.length > 0 ? `: ${names.map((name) => JSON.stringify(name)).join(', ')}` : '';
  return (
    `Berth could not restore all of this computer's system packages${which}. ${LOG} has the cause. ` +
    'They stay on record, and the next recreate tries again.'
  );
}

export const SCRATCH_NOTICE =
  'This computer slept while it was idle. It is sealed and keeps /tmp in memory, so that was emptied; the home is untouched.';
