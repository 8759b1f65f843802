import type { DataFolder } from '../core/data-folder.ts';
import { givenSettings, loadSettings, unknownVariables } from '../core/load-settings.ts';
import { createLog } from '../core/log.ts';
import { startDaemon } from './daemon.ts';
import { askAboutReach } from './first-start.ts';
import { welcome } from './welcome.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The daemon as a process: from its settings to the signal that stops it. */
export async function serveUntilStopped(data: DataFolder, flags: Record<string, unknown>): Promise<void> {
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

  const daemon = await startDaemon(data, settings, log);
  function onBuild(): void {
    const link = daemon.firstRunLink();
    if (link) console.log(`\nWhile the image is built, you can open this link to set Berth up:\n  ${link}\n`);
  }
  try {
    const booted = await Promise.race([daemon.boot(onBuild).then(() => true), stopped]);
    if (booted)
      console.log(
        welcome(settings.public_url ?? daemon.url, data, daemon.usernames(), daemon.firstRunLink()),
      );
    await stopped;
    log.info('stopping');
  } finally {
    await daemon.close();
  }
}
