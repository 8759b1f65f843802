import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TimeZones } from '../../accounts/time-zones.ts';
import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import { explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Owner } from '../../core/owner.ts';
import type { Settings } from '../../core/settings.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Groups } from '../../policy/groups.ts';
import { installGuest } from '../../runtime/guest.ts';
import { Images } from '../../runtime/image/images.ts';
import { Runtime } from '../../runtime/runtime.ts';
import { SandboxRecords } from '../../runtime/sandbox-records.ts';
import { Sandboxes } from '../../runtime/sandboxes.ts';
import type { Sealing } from '../../runtime/saved-results.ts';
import type { Site } from '../../runtime/spec.ts';
import type { Spaces } from '../../sharing/spaces.ts';
import type { Database } from '../../store/database.ts';
import type { Meta } from '../../store/meta.ts';
import { mountable } from '../mountable.ts';
import { Plans } from '../plans.ts';
import type { Whereabouts } from '../whereabouts.ts';

interface Given {
  settings: Settings;
  data: DataFolder;
  db: Database;
  meta: Meta;
  engine: Engine;
  abilities: Pick<Site, 'engineKind' | 'podman' | 'limits'>;
  whereabouts: Whereabouts;
  log: Log;
  owner: Owner;
  certificates: string;
  users: Users;
  timeZones: TimeZones;
  groups: Groups;
  spaces: Spaces;
  sealing(): Sealing;
  onSleep(computerId: string): void;
}

interface Computers {
  plans: Plans;
  images: Images;
  runtime: Runtime;
  sandboxes: Sandboxes;
  stopTending(): void;
}

const TEND_INTERVAL_MS = 5 * 60_000;

export function assembleComputers(given: Given): Computers {
  const { settings, data, db, meta, engine, abilities, log, certificates } = given;
  const owner = given.whereabouts.commandOwner;
  const records = new SandboxRecords(db);
  const plans = new Plans({
    ...given,
    sandboxes: records,
    networkAllow: settings.network_allow,
    mountable: mountable(given.whereabouts, log),
  });
  const images = new Images(engine, meta, { ...settings, owner, certificates });
  const guestFolder = data.shippedFolder('guest');

  const eraseMountPoints = (id: string): void =>
    rmSync(join(data.sandboxes, id), { recursive: true, force: true });
  for (const id of existsSync(data.sandboxes) ? readdirSync(data.sandboxes) : [])
    if (!records.get(id)) eraseMountPoints(id);

  const runtime = new Runtime({
    db,
    engine,
    images,
    log,
    site: { installation: meta.installationId(), owner, guestFolder, ...abilities },
    guestCommand: installGuest(guestFolder, owner),
    liveAttach: settings.live_attach,
    plan: (id) => plans.plan(id),
    sleep: { idleSeconds: settings.idle_seconds, maxAwake: settings.max_awake },
    onSleep: given.onSleep,
    sealing: given.sealing,
    onDiscard: eraseMountPoints,
  });
  const sandboxes = new Sandboxes({
    runtime,
    records,
    plan: (id) => plans.plan(id),
    throwawayPlan: (userId, id) => plans.throwawayPlan(userId, id),
  });

  const tending = setInterval(() => {
    runtime
      .tendNetworks()
      .catch((error) => log.warn({ cause: explain(error) }, 'networks could not be tended'));
    sandboxes.prune().catch((error) => log.warn({ cause: explain(error) }, 'sandboxes could not be pruned'));
    images.keep().catch((error) => log.warn({ cause: explain(error) }, 'the image could not be checked'));
  }, TEND_INTERVAL_MS).unref();

  return { plans, images, runtime, sandboxes, stopTending: () => clearInterval(tending) };
}
