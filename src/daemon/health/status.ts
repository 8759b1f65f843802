import { freemem, loadavg, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import { LIMITS } from '../../core/limits.ts';
import { VERSION } from '../../core/package.ts';
import { timestamp } from '../../core/time.ts';
import type { Disk } from '../../disk/disk.ts';
import type { Status } from '../../http/routes/status.ts';
import { judgeDataSpace, type Space, spaceAt } from '../../runtime/doctor/disk.ts';
import {
  type Check,
  type Finding,
  problemsAmong,
  runChecks,
  silentEngine,
} from '../../runtime/doctor/findings.ts';
import { checkImage } from '../../runtime/doctor/image.ts';
import { judgeGap } from '../../runtime/doctor/network.ts';
import type { Images } from '../../runtime/image/images.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { BackupStatus } from '../../snapshots/backup/status.ts';
import { census } from './census.ts';

interface Parts {
  data: DataFolder;
  users: Users;
  images: Images;
  runtime: Runtime;
  baseUrl(): string;
  disk: Disk;
  backupStatus(): BackupStatus;
  concerns: Check[];
}

/** Gives a way to read the status. A reading wakes nobody, and asks the engine only whether it has the image. */
export function statusReader({
  data,
  users,
  images,
  runtime,
  baseUrl,
  disk: use,
  backupStatus,
  concerns,
}: Parts): () => Promise<Status> {
  const started_at = timestamp();
  // Shared until the engine answers, so that one that hangs does not gather a process for each scrape.
  let asking: Promise<Finding> | undefined;
  function askEngine(): Promise<Finding> {
    asking ??= checkImage(images)
      .then((verdict) => ({ name: 'image', ...verdict }), silentEngine)
      .finally(() => {
        asking = undefined;
      });
    const seconds = LIMITS.statusEngineSeconds;
    const late = sleep(seconds * 1000, `It gave no answer in ${seconds} s.`, { ref: false }).then(
      silentEngine,
    );
    return Promise.race([asking, late]);
  }

  return async () => {
    const answer = await askEngine();
    let disk: Space = { free_bytes: 0, size_bytes: 0, free_inodes: null };
    const { computers, gap } = runtime.known();
    const engineUp = answer.name === 'image';
    const findings = await runChecks([
      {
        name: 'disk',
        async run() {
          disk = await spaceAt(data.root);
          return judgeDataSpace(disk);
        },
      },
      { name: 'network internet', run: () => gap && judgeGap(gap) },
      ...concerns,
    ]);
    const { snapshots, backup } = backupStatus();
    const built = answer.state === 'ok' ? 'ready' : 'missing';
    return {
      attention: problemsAmong([answer, ...findings]),
      version: VERSION,
      started_at,
      url: baseUrl(),
      engine: { up: engineUp },
      image: { tag: images.tag, state: images.building ? 'building' : engineUp ? built : 'unknown' },
      ...census(users.list(), computers),
      disk: { ...disk, used_bytes: use.totals().used },
      saved: { snapshot_at: snapshots.succeeded_at, backup_at: backup.off_box_at },
      memory: { daemon_bytes: process.memoryUsage.rss(), free_bytes: freemem(), size_bytes: totalmem() },
      load: loadavg()[0] ?? 0,
    };
  };
}
