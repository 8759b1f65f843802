import { join } from 'node:path';
import { Accounts } from '../accounts/accounts.ts';
import { AppUsers } from '../accounts/app-users.ts';
import { authenticator } from '../accounts/authenticate.ts';
import { Keys } from '../accounts/keys.ts';
import { Users } from '../accounts/users.ts';
import type { DataFolder } from '../core/data-folder.ts';
import type { Log } from '../core/log.ts';
import { agentOwner } from '../core/owner.ts';
import type { Settings } from '../core/settings.ts';
import type { Engine, Limits } from '../engine/engine.ts';
import { createApp } from '../http/app.ts';
import { execRoutes } from '../http/routes/exec.ts';
import { healthRoutes } from '../http/routes/health.ts';
import { imageRoutes } from '../http/routes/image.ts';
import { keyRoutes } from '../http/routes/keys.ts';
import { runtimeRoutes } from '../http/routes/runtime.ts';
import { toolRoutes } from '../http/routes/tools.ts';
import { userRoutes } from '../http/routes/users.ts';
import { installGuest } from '../runtime/guest.ts';
import { Images } from '../runtime/image/images.ts';
import { readCertificates } from '../runtime/image/recipe.ts';
import { Runtime } from '../runtime/runtime.ts';
import type { Database } from '../store/database.ts';
import { Meta } from '../store/meta.ts';
import { Pipeline } from '../tools/pipeline.ts';
import { planner } from './plans.ts';

export interface Foundations {
  settings: Settings;
  data: DataFolder;
  db: Database;
  engine: Engine;
  limits: Limits;
  log: Log;
}

export interface Parts {
  app: ReturnType<typeof createApp>;
  images: Images;
  runtime: Runtime;
  users: Users;
  keys: Keys;
}

/** Builds the parts, and hands each only what it needs. */
export function assemble({ settings, data, db, engine, limits, log }: Foundations): Parts {
  const owner = agentOwner();
  const meta = new Meta(db);
  const users = new Users(db);
  const keys = new Keys(db, users);

  const certificates = readCertificates(settings.ca_bundle);
  const images = new Images(engine, meta, { ...settings, owner, certificates });
  const guestFolder = join(data.shipped, 'guest');
  const runtime = new Runtime({
    db,
    engine,
    images,
    log,
    site: { installation: meta.installationId(), owner, limits, guestFolder },
    guestCommand: installGuest(guestFolder, owner),
    plan: planner(users, data),
    everyone: () => users.list().flatMap((user) => (user.active ? user.id : [])),
  });

  const accounts = new Accounts({ db, data, owner, users, keys, runtime });
  const appUsers = new AppUsers({ db, users, accounts, maxPerApp: settings.max_app_users });
  const pipeline = new Pipeline((user) => ({ computer: runtime.computer(user.id) }));

  const routes = [
    ...healthRoutes(images),
    ...userRoutes(users, accounts),
    ...keyRoutes(keys),
    ...runtimeRoutes(runtime),
    ...imageRoutes(images),
    ...toolRoutes(pipeline),
    ...execRoutes(pipeline, runtime),
  ];
  const app = createApp({ routes, authenticate: authenticator({ keys, users, appUsers }), log });
  return { app, images, runtime, users, keys };
}
