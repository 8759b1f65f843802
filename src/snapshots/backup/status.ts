import { LIMITS } from '../../core/limits.ts';
import { DAY_MS, timestamp } from '../../core/time.ts';
import { ok, type Verdict, warning } from '../../runtime/doctor/findings.ts';
import type { Outcome, Progress } from '../job.ts';
import type { Snapshots } from '../snapshots.ts';
import type { Backups } from './backups.ts';

export interface BackupStatus {
  snapshots: Outcome & { daily: boolean; running: Progress | null; verdict: Verdict };
  backup: Outcome & {
    /** Where the daily backup goes. */
    repository: string | null;
    /** When the whole box last reached another disk or machine. */
    off_box_at: string | null;
    running: Progress | null;
    verdict: Verdict;
  };
}

const FAILED_CHECK = warning(
  'Its last check failed, so it may be damaged.',
  'run `berth backup check` again. If that fails too, start another with `berth backup --to`.',
);

export function backupStatus(snapshots: Snapshots, backups: Backups, daily: boolean): BackupStatus {
  const saved = { daily, ...snapshots.job.outcome, running: snapshots.job.progress };
  const sent = {
    repository: backups.destination.address ?? null,
    ...backups.job.outcome,
    off_box_at: backups.offBoxAt,
    running: backups.job.progress,
  };
  return {
    snapshots: { ...saved, verdict: judgeSnapshots(saved) },
    backup: { ...sent, verdict: backups.failedCheck ? FAILED_CHECK : judgeBackup(sent) },
  };
}

function judgeSnapshots({
  daily,
  succeeded_at,
  failure,
}: Omit<BackupStatus['snapshots'], 'verdict'>): Verdict {
  if (failure)
    return warning(
      `The last one failed. ${failure.message}`,
      'mend that, then run `berth snapshot take --all`.',
    );
  return ok(
    `${daily ? 'Daily' : 'Only when asked for'}; ${succeeded_at ? `the last at ${succeeded_at}` : 'none yet'}.`,
  );
}

function judgeBackup({ repository, off_box_at, failure }: Omit<BackupStatus['backup'], 'verdict'>): Verdict {
  const choose = 'run `berth backup --to` with a folder on another disk, or a server.';
  if (failure)
    return warning(`The last one failed. ${failure.message}`, 'mend that, then run `berth backup`.');
  if (off_box_at === null)
    return warning(
      'None has left this box yet. If its disk fails, everything is lost, the snapshots too.',
      choose,
    );
  if (off_box_at < timestamp(-LIMITS.backupWarningDays * DAY_MS))
    return warning(`The last one off this box is from ${off_box_at.slice(0, 10)}.`, choose);
  return ok(
    `${repository ? `Daily to ${repository}` : 'Not daily'}; the last off this box at ${off_box_at}.`,
  );
}
