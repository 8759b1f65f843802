import type { Command } from 'commander';
import { shellWord } from '../../core/shell.ts';
import { show } from '../output.ts';
import type { Installed } from '../service/install.ts';
import type { Scope } from '../service/places.ts';
import type { ServicePlan } from '../service/plan.ts';
import { renderUnit } from '../service/unit.ts';

export function addServiceCommands(program: Command): void {
  const service = program.command('service').description('run Berth under systemd, from boot');
  const verb = (name: string, description: string): Command =>
    service
      .command(name)
      .description(description)
      .option('--user', "your own account's service, which needs no root");
  const runAs = [
    '--run-as <account>',
    "who runs it (default: the data folder's owner, or whoever called sudo)",
  ] as const;

  verb('install', 'write the unit, enable it and start it; run it again after moving Berth or Node')
    .option(...runAs)
    .option('--no-start', 'leave it until the next boot')
    .action(async ({ start }: { start: boolean }, command: Command) => {
      const { install } = await import('../service/install.ts');
      const installed = await install(await plan(command), start);
      show(command, installed, describe(installed, scopeOf(command)));
    });

  verb('print', 'print the unit, and change nothing')
    .option(...runAs)
    .action(async (_, command: Command) => {
      const unit = renderUnit((await plan(command)).unit);
      show(command, { unit }, unit.trimEnd());
    });

  verb('uninstall', 'stop the service and remove its unit; the data stays').action(
    async (_, command: Command) => {
      const { uninstall } = await import('../service/install.ts');
      const { unit, variables } = await uninstall(scopeOf(command));
      show(
        command,
        { unit },
        `Stopped Berth and removed ${unit}. The data folder and ${variables} are kept.`,
      );
    },
  );
}

function scopeOf(command: Command): Scope {
  return command.opts().user ? 'user' : 'system';
}

async function plan(command: Command): Promise<ServicePlan> {
  const { planService } = await import('../service/plan.ts');
  return planService(scopeOf(command), command.optsWithGlobals());
}

function describe(
  { unit, account, data_dir, variables, variables_file, url, starts_at_boot }: Installed,
  scope: Scope,
): string {
  return [
    `Wrote ${unit}. Berth runs as ${account}, on ${data_dir}.`,
    ...(variables.length > 0
      ? [`Copied from this shell to ${variables_file}: ${variables.join(', ')}.`]
      : []),
    url ? `It listens at ${url}.` : 'It was not started.',
    starts_at_boot
      ? 'It starts at boot.'
      : `It stops when you log out, until you run: sudo loginctl enable-linger ${shellWord(account)}`,
    '',
    `  journalctl${scope === 'user' ? ' --user' : ''} -t berth -f    # its log, with the link that makes the first admin`,
    `  berth --data-dir ${shellWord(data_dir)} status`,
  ].join('\n');
}
