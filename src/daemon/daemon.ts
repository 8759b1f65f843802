import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { DataFolder } from '../core/data-folder.ts';
import { BerthError, explain, isDiskFull } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import { Ballast } from '../files/ballast.ts';
import { listen } from '../http/server.ts';
import { swapInRestoredBox } from '../snapshots/backup/swap.ts';
import { openDatabase } from '../store/database.ts';
import { lockDataFolder } from '../store/lock.ts';
import { SYSTEM_MIGRATIONS } from '../store/system-schema.ts';
import { assemble, type Foundations, type Parts } from './assemble/assemble.ts';
import { refuseLostDatabase, sweepTrash, tidy } from './housekeeping.ts';
import { announce, localKey } from './local-access.ts';
import { checkEngine } from './preflight.ts';

export interface Daemon {
  url: string;
  /** The container that it runs in. */
  container: string | undefined;
  /** Anybody's, for an example. */
  someUsername(): string | undefined;
  hasModel(): boolean;
  /** The one-time link that makes the admin, for as long as no admin can sign in. */
  firstRunLink(): string | undefined;
  /** Resolves once there is an image to run. Containers then come up in the background. */
  boot(onBuild: () => void): Promise<void>;
  /** After the boot, and only in a daemon that stays: a run that is cut short is never made again. */
  startSchedules(): void;
  /** Resolves when a restored box waits for this daemon to close, and for the next to start. */
  outdated: Promise<void>;
  close(): Promise<void>;
}

/** Resolves as soon as the daemon listens. */
export async function startDaemon(folder: DataFolder, settings: Settings, log: Log): Promise<Daemon> {
  // Containers read what the daemon writes under another uid. The data folder itself keeps others out.
  process.umask(0o022);
  const unlock = lockDataFolder(folder);
  // By its real path, so that another spelling of the same folder does not look like other mounts.
  const data = new DataFolder(realpathSync(folder.root));
  const ballast = new Ballast(data.ballastFile);
  try {
    const found = await checkEngine(data, settings, log);
    // Not before, or a job that outlived a crash would have time to take the room.
    return await ballast.without(() => open({ ...found, data, ballast, settings, log }, unlock));
  } catch (cause) {
    if (!isDiskFull(cause)) throw cause;
    throw new BerthError(
      'disk_full',
      `The disk of ${data.root} is full. Free a few megabytes, and start again.`,
      { cause },
    );
  }
}

async function open(
  given: Omit<Foundations, 'db' | 'baseUrl' | 'localUrl' | 'restart'>,
  unlock: () => void,
): Promise<Daemon> {
  const { data, settings, log, engine, whereabouts } = given;
  await swapInRestoredBox(data, engine);
  refuseLostDatabase(data);
  const db = openDatabase(data.systemDatabase, SYSTEM_MIGRATIONS);

  const baseUrl = (): string => settings.public_url ?? url;
  const outdating = new AbortController();
  const parts = assemble({
    ...given,
    db,
    baseUrl,
    localUrl: () => url,
    restart: () => outdating.abort(),
  });
  parts.keys.trust(localKey(data), 'cli');
  if (settings.bootstrap_key) parts.keys.trust(settings.bootstrap_key, 'bootstrap');
  parts.images.on('progress', (message) => log.info(message));

  const { server, url } = await listen(parts, settings.host, settings.port);
  // Until all is in place, so that a start that fails leaves no process that still answers.
  server.unref();
  parts.chat.recover();
  const firstRunLink = parts.invites.firstRunLink();
  const withdraw = announce(data, url);
  server.ref();
  let closed = false;
  let chores: (() => void)[] = [];
  log.info({ url, data: data.root }, 'listening');

  return {
    url,
    container: whereabouts.container,
    someUsername: () => parts.users.firstUsername(),
    hasModel: parts.chat.hasModel,
    firstRunLink: () => (parts.invites.hasAdmin() ? undefined : firstRunLink),
    async boot(onBuild) {
      parts.images.once('progress', onBuild);
      await boot(parts, log).finally(() => parts.images.off('progress', onBuild));
      // These visit every user, so they begin once the daemon has said that it is ready.
      setImmediate(() => {
        if (!closed)
          chores = [
            tidy(data, parts, log),
            sweepTrash(data, parts.trash, log, (id) => parts.disk.changed(id)),
          ];
      });
    },
    startSchedules: parts.chat.startSchedules,
    outdated: once(outdating.signal, 'abort').then(() => undefined),
    async close() {
      withdraw();
      closed = true;
      for (const stop of chores) stop();
      server.close();
      parts.chat.close();
      await Promise.all([parts.images.close(), parts.runtime.close(), parts.saving.close()]);
      // One turn, in which the calls that were cut short get their answers.
      await new Promise(setImmediate);
      server.closeAllConnections();
      parts.close();
      db.close();
      unlock();
    },
  };
}

async function boot({ images, runtime, sandboxes, disk }: Parts, log: Log): Promise<void> {
  await runtime.enforceAll();
  await sandboxes.prune();
  try {
    await images.ensure();
  } catch (error) {
    const previous = await images.previous();
    if (!previous) throw error;
    log.error(`${explain(error)}\nComputers stay on ${previous}. \`berth image build\` tries again.`);
  }
  runtime.reconcileAll();
  disk.catchUp();
}
