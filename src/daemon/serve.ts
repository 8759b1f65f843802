import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { DataFolder } from '../core/data-folder.ts';
import { givenSettings, loadSettings, unknownVariables } from '../core/load-settings.ts';
import { createLog } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import { type Daemon, startDaemon } from './daemon.ts';
import { askAboutReach } from './first-start.ts';
import { welcome } from './welcome.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The daemon as a process: from its settings to the signal that stops it. */
export async function serveUntilStopped(data: DataFolder, flags: Record<string, unknown>): Promise<void> {
  // On a machine with memory to spare, V8 lets garbage reach three times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  const sources = { flags, env: process.env, file: data.settingsFile };
  await askAboutReach(data, givenSettings(sources), loadSettings(sources).port);
  const settings = loadSettings(sources);
  const log = createLog(settings);
  for (const warning of unknownVariables(process.env)) log.warn(warning);
  // One forgotten promise must not take every user's commands down with it.
  process.on('unhandledRejection', (err) => log.error({ err }, 'unhandled rejection'));
  // The handlers stay, because Ctrl-C under npm arrives twice: from the terminal, and passed on by npm.
  const stopped = new Promise<void>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, () => resolve());
  });

  for (let current = settings; ; ) {
    const daemon = await startDaemon(data, current, log);
    try {
      const booted = await Promise.race([bootAndWelcome(daemon, data, current), stopped, daemon.outdated]);
      if (booted) await Promise.race([stopped, daemon.outdated]);
      log.info('stopping');
    } finally {
      await daemon.close();
    }
    if (await Promise.race([stopped.then(() => true), nextTurn(false)])) return;
    // A restore brings settings too. The port stays, even one that was picked at random.
    current = { ...loadSettings(sources), port: Number(new URL(daemon.url).port || 80) };
  }
}

/** A daemon that nobody else can reach, for the length of a command that needs one. */
export async function serveDuring(data: DataFolder, work: () => Promise<void>): Promise<void> {
  const start = (): Promise<Daemon> => {
    const flags = { host: '127.0.0.1', port: 0, log_level: 'error' };
    const settings = loadSettings({ flags, env: process.env, file: data.settingsFile });
    return startDaemon(data, settings, createLog(settings));
  };
  const daemon = await start();
  try {
    await daemon.boot(() => console.error('Building the image, which can take a few minutes'));
    await work();
  } finally {
    await daemon.close();
  }
  // That puts a restored box in place, and shows that it opens.
  if (await Promise.race([daemon.outdated.then(() => true), nextTurn(false)])) await (await start()).close();
}

async function bootAndWelcome(daemon: Daemon, data: DataFolder, settings: Settings): Promise<true> {
  await daemon.boot(() => {
    const link = daemon.firstRunLink();
    if (link) console.log(`\nWhile the image is built, you can open this link to set Berth up:\n  ${link}\n`);
  });
  daemon.startSchedules();
  const url = settings.public_url ?? daemon.url;
  console.log(welcome(url, data, daemon));
  return true;
}
