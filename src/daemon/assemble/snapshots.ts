import { rmSync } from 'node:fs';
import { explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import type { Disk } from '../../disk/disk.ts';
import type { Engine } from '../../engine/engine.ts';
import type { TrashOptions } from '../../files/trash.ts';
import type { Route } from '../../http/route.ts';
import { backupRoutes } from '../../http/routes/backups.ts';
import { snapshotRoutes } from '../../http/routes/snapshots.ts';
import type { Images } from '../../runtime/image/images.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import { Backups } from '../../snapshots/backup/backups.ts';
import { Recovery } from '../../snapshots/backup/recovery.ts';
import type { Household } from '../../snapshots/backup/restore-person.ts';
import { type BackupStatus, backupStatus } from '../../snapshots/backup/status.ts';
import { runDaily } from '../../snapshots/daily.ts';
import { Past } from '../../snapshots/members/past.ts';
import { Restores } from '../../snapshots/members/restores.ts';
import { Undoing } from '../../snapshots/members/undoing.ts';
import type { Workshop } from '../../snapshots/restic/run.ts';
import { Snapshots } from '../../snapshots/snapshots.ts';
import type { Audit } from '../../store/audit.ts';
import type { Meta } from '../../store/meta.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { Whereabouts } from '../whereabouts.ts';

interface Given extends Household {
  settings: Settings;
  meta: Meta;
  audit: Audit;
  log: Log;
  engine: Engine;
  whereabouts: Whereabouts;
  images: Images;
  disk: Disk;
  keyring: Keyring;
  trash: TrashOptions;
  pipeline: Pipeline;
  restart(): void;
}

export interface Saving {
  routes: Route[];
  status(): BackupStatus;
  close(): Promise<void>;
}

export function assembleSnapshots(given: Given): Saving {
  const { settings, data, log, engine, images, users, trash, disk } = given;
  const agent = given.whereabouts.commandOwner;
  rmSync(data.snapshotWork, { recursive: true, force: true });
  const shop: Workshop = {
    engine,
    image: () => images.usable(),
    guestFolder: data.shippedFolder('guest'),
    folder: data.snapshots,
    // Commands are root's only on a rootless engine, where the daemon's files are too.
    daemon: agent.uid === 0 ? agent : { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 },
    agent,
  };
  const parts = {
    ...given,
    shop,
    keep: { days: settings.snapshot_days, weeks: settings.snapshot_weeks, months: settings.snapshot_months },
    // Twice the reserve, or a snapshot could stop everybody's writes.
    hasRoom() {
      const { free, reserve, low } = disk.box();
      return !low && free >= 2 * reserve;
    },
    isFull: () => disk.box().low,
  };
  const snapshots = new Snapshots(parts);
  const backups = new Backups(parts, given.keyring.sealer('backups'));
  const recovery = new Recovery({ ...parts, ...trash, snapshots, destination: backups.destination });
  const past = new Past({ ...given, snapshots });
  const restores = new Restores({ ...parts, snapshots, past, trash });
  const undoing = new Undoing({ trash, usernameOf: (id) => users.byId(id)?.username });
  const status = (): BackupStatus => backupStatus(snapshots, backups, settings.daily_snapshots);

  recovery
    .sweep()
    .catch((error) => log.warn({ cause: explain(error) }, 'an unfinished restore could not be erased'));
  const quietly = (): void => undefined;
  const stopDaily = runDaily(
    settings.snapshot_hour,
    [
      {
        name: 'snapshot',
        outcome: () => (settings.daily_snapshots ? snapshots.job.outcome : undefined),
        run: () => snapshots.takeAll('daily', quietly),
      },
      {
        name: 'backup',
        outcome: () => (backups.destination.address ? backups.job.outcome : undefined),
        run: () => backups.run({ reason: 'daily' }, quietly),
      },
    ],
    log,
  );

  return {
    routes: [
      ...snapshotRoutes(given.pipeline, past, restores, undoing),
      ...backupRoutes({ ...given, snapshots, backups, recovery, status }),
    ],
    status,
    async close() {
      stopDaily();
      const why = 'Berth is shutting down.';
      await Promise.all([snapshots.close(), backups.job.stop(why), recovery.job.stop(why)]);
    },
  };
}
