import type { Command } from 'commander';
import { findDataFolder } from '../../core/data-folder.ts';
import { SETTING_HELP } from '../../core/setting-help.ts';

export function addServeCommand(program: Command): void {
  const serve = program
    .command('serve')
    .description('run the daemon')
    .addHelpText(
      'after',
      '\nEach setting is also a variable (BERTH_PORT) and a key of berth.yaml in the data folder (port).',
    )
    .action(async (flags: Record<string, string>, command: Command) => {
      // Loaded only here, so that every other verb starts quickly.
      const { serveUntilStopped } = await import('../../daemon/serve.ts');
      const settings = Object.entries(flags).map(([name, value]) => [
        name.replace(/[A-Z]/g, '_$&').toLowerCase(),
        value,
      ]);
      await serveUntilStopped(
        findDataFolder(command.optsWithGlobals().dataDir),
        Object.fromEntries(settings),
      );
    });
  for (const [name, help] of Object.entries(SETTING_HELP)) {
    // A key on a command line would show in every account's `ps`.
    if (!['bootstrap_key', 'github_token', 'master_key'].includes(name))
      serve.option(`--${name.replaceAll('_', '-')} <value>`, help);
  }
}
