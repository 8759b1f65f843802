import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Owner } from '../../core/owner.ts';
import type { Disk } from '../../disk/disk.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Route } from '../../http/route.ts';
import { doctorRoutes } from '../../http/routes/doctor.ts';
import { statusRoutes } from '../../http/routes/status.ts';
import { judgeReserve } from '../../runtime/doctor/disk.ts';
import type { Check } from '../../runtime/doctor/findings.ts';
import { fileSystemCheck } from '../../runtime/doctor/folder.ts';
import { checkPermissions } from '../../runtime/doctor/permissions.ts';
import type { Images } from '../../runtime/image/images.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { BackupStatus } from '../../snapshots/backup/status.ts';
import type { Database } from '../../store/database.ts';
import { checkComputers } from '../health/census.ts';
import { examine } from '../health/examine.ts';
import { Metrics } from '../health/metrics.ts';
import { statusReader } from '../health/status.ts';

interface Given {
  data: DataFolder;
  db: Database;
  owner: Owner;
  engine: Engine;
  users: Users;
  images: Images;
  runtime: Runtime;
  disk: Disk;
  baseUrl(): string;
  backupStatus(): BackupStatus;
}

/** The routes of the doctor, the status and the metrics. */
export function assembleHealth(given: Given): { routes: Route[]; close(): void } {
  const { data, users, runtime, backupStatus } = given;
  // Each shows in the doctor and, unless it is ok, in the status, the web app and the metrics. So it must be cheap.
  const concerns: Check[] = [
    { name: 'computers', run: () => checkComputers(users.list(), runtime.known().computers) },
    { name: 'permissions', run: () => checkPermissions(data) },
    fileSystemCheck(data),
    { name: 'reserve', run: () => judgeReserve(given.disk.box()) },
    { name: 'snapshots', run: () => backupStatus().snapshots.verdict },
    { name: 'backup', run: () => backupStatus().backup.verdict },
  ];
  const status = statusReader({ ...given, concerns });
  const metrics = new Metrics();
  const routes = [
    ...doctorRoutes(() => examine({ ...given, concerns })),
    ...statusRoutes(status, async () => metrics.scrape(await status())),
  ];
  return { routes, close: metrics.close };
}
