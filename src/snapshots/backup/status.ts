import { LIMITS } from '../../core/limits.ts';
import { DAY_MS, timestamp } from '../../core/time.ts';
import type { Outcome, Progress } from '../job.ts';
import type { Snapshots } from '../snapshots.ts';
import type { Backups } from './backups.ts';

export interface Warning {
  code: 'no_backup' | 'backup_old' | 'backup_failed' | 'snapshot_failed';
  message: string;
  fix: string;
}

export interface BackupStatus {
  snapshots: Outcome & { daily: boolean; running: Progress | null };
  backup: Outcome & {
    /** Where the daily backup goes. */
    repository: string | null;
    /** When the whole box last reached another disk or machine. */
    off_box_at: string | null;
    running: Progress | null;
  };
  warnings: Warning[];
}

export function backupStatus(snapshots: Snapshots, backups: Backups, daily: boolean): BackupStatus {
  const state = {
    snapshots: { daily, ...snapshots.job.outcome, running: snapshots.job.progress },
    backup: {
      repository: backups.destination.address ?? null,
      ...backups.job.outcome,
      off_box_at: backups.offBoxAt,
      running: backups.job.progress,
    },
  };
  return { ...state, warnings: warningsOf(state) };
}

function warningsOf({ snapshots, backup }: Omit<BackupStatus, 'warnings'>): Warning[] {
  const warnings: Warning[] = [];
  if (backup.off_box_at === null) {
    warnings.push({
      code: 'no_backup',
      message: 'No backup has left this box yet. If its disk fails, everything is lost, the snapshots too.',
      fix: 'berth backup --to <a folder on another disk, or a server>',
    });
  } else if (backup.off_box_at < timestamp(-LIMITS.backupWarningDays * DAY_MS)) {
    warnings.push({
      code: 'backup_old',
      message: `The last backup off this box is from ${backup.off_box_at.slice(0, 10)}.`,
      fix: backup.repository ? 'berth backup' : 'berth backup --to <repository>',
    });
  }
  if (backup.failure)
    warnings.push({
      code: 'backup_failed',
      message: `The last backup failed. ${backup.failure.message}`,
      fix: 'Mend the cause, then: berth backup',
    });
  if (snapshots.failure)
    warnings.push({
      code: 'snapshot_failed',
      message: `The last snapshot failed. ${snapshots.failure.message}`,
      fix: 'Mend the cause, then: berth snapshot take --all',
    });
  return warnings;
}
