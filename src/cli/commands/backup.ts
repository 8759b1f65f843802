import type { Command } from 'commander';
import { formatSize } from '../../core/sizes.ts';
import type { BackupStatus } from '../../snapshots/backup/status.ts';
import type { Progress } from '../../snapshots/job.ts';
import { confirm } from '../confirm.ts';
import { connect } from '../connect.ts';
import { describeFinding } from '../findings.ts';
import { printable, show, wantsJson } from '../output.ts';
import { showingProgress } from '../progress.ts';
import { REPOSITORY_HELP, repositoryOf } from '../repository.ts';

interface Options {
  to?: string;
  sshKey?: string;
  once?: boolean;
  user?: string;
}

export function addBackupCommands(program: Command): void {
  const backup = program
    .command('backup')
    .description('copy the whole box, or one person, to another disk or machine')
    .option('--to <repository>', 'where; the box then goes there every day (default: where it went last)')
    .option('--ssh-key <file>', 'for sftp:, a private key with no passphrase')
    .option('--once', 'use that place this once, and leave the daily backup as it is')
    .option('-u, --user <username>', 'only this person, and the projects that they own')
    .addHelpText('after', REPOSITORY_HELP)
    .action((options: Options) => run(backup, options));

  backup
    .command('status')
    .description('show the last snapshot and the last backup')
    .action(async () => {
      const status = await connect(backup).backup.status();
      show(backup, status, statusInWords(status));
    });

  backup
    .command('key')
    .description('show the recovery key, which opens the snapshots and backups of this box')
    .action(async () => {
      const result = await connect(backup).backup.key();
      show(backup, result, result.recovery_key);
    });

  backup
    .command('check')
    .description('read all of the backup, to see that nothing in it is damaged')
    .action(async () => {
      const result = await showingProgress((onProgress) => connect(backup).backup.check({ onProgress }));
      show(backup, result, `All of ${result.repository} can be read.`);
    });

  backup
    .command('stop')
    .description('end the daily backups, and one under way; the repository stays')
    .option('-y, --yes', 'do not ask first')
    .action(async (options: { yes?: boolean }) => {
      await confirm('Make no more daily backups?', options);
      show(backup, await connect(backup).backup.stop(), 'No more daily backups are made.');
    });
}

async function run(command: Command, { to, sshKey, once, user }: Options): Promise<void> {
  const api = connect(command).backup;
  const { address, credentials } = to === undefined ? {} : repositoryOf(to, sshKey);
  const key = to === undefined ? undefined : await api.key();
  let handed = !key || wantsJson(command);
  const done = await showingProgress((showProgress) => {
    const onProgress = (progress: Progress): void => {
      // Once the place has proved usable, and not at the end, which may be hours away.
      if (!handed && progress.step) console.log(keyInWords(key?.recovery_key));
      handed ||= Boolean(progress.step);
      showProgress(progress);
    };
    return api.run({ to: address, credentials, once, user }, { onProgress });
  });
  const daily = to !== undefined && !once && !user ? ['It will be backed up there every day.'] : [];
  const words = `Backed up ${user ?? 'the whole box'} to ${done.repository}: ${formatSize(done.bytes)}.`;
  show(command, { ...done, ...key }, [words, ...daily, ...done.notes].join('\n'));
}

function keyInWords(key: string | undefined): string {
  return `\n\nThe recovery key of this box is\n\n    ${key}\n\nKeep it somewhere else, such as in a password manager. Without it nobody can open the backup.\n`;
}

function statusInWords(status: BackupStatus): string {
  const lines = Object.entries(status).flatMap(([name, { verdict, running }]) => [
    describeFinding({ name, ...verdict }),
    ...(running ? [`Under way: ${printable(running.message)}`] : []),
  ]);
  // A warning does not say where the daily one goes, and would read as if there were none.
  const { repository, succeeded_at, verdict } = status.backup;
  if (repository && verdict.state !== 'ok')
    lines.push(`The daily backup goes to ${repository}. The last that succeeded: ${succeeded_at ?? 'none'}.`);
  return lines.join('\n');
}
