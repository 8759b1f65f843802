import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { type Client, isApiError } from '../../client/index.ts';
import { findDataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import { formatSize } from '../../core/sizes.ts';
import { confirm } from '../confirm.ts';
import { connect } from '../connect.ts';
import { show, table } from '../output.ts';
import { showingProgress } from '../progress.ts';
import { REPOSITORY_HELP, repositoryOf } from '../repository.ts';

interface Options {
  from?: string;
  sshKey?: string;
  keyFile?: string;
  list?: boolean;
  backup?: string;
  user?: string;
  as?: string;
  replace?: boolean;
  yes?: boolean;
}

type Source = NonNullable<Parameters<Client['backup']['list']>[0]>;

const RESTART_SECONDS = 120;

export function addRestoreCommand(program: Command): void {
  program
    .command('restore')
    .description('bring back the whole box, or one person, from a backup; it needs no running daemon')
    .option('--from <repository>', "or `backup` for that of the daily backup (default: this box's snapshots)")
    .option('--ssh-key <file>', 'for sftp:, a private key with no passphrase')
    .option(
      '--key-file <file>',
      "the recovery key, if it is another box's (or BERTH_RECOVERY_KEY, or type it)",
    )
    .option('--list', 'only list the backups')
    .option('--backup <id>', 'which one (default: the last)')
    .option('-u, --user <username>', 'only this person, by the name that they had')
    .option('--as <username>', 'give them another name')
    .option(
      '--replace',
      "go on although the box is in use, or the person has an account: today's data moves to the trash",
    )
    .option('-y, --yes', 'do not ask first')
    .addHelpText('after', REPOSITORY_HELP)
    .action(async (options: Options, command: Command) => {
      if (options.as && !options.user) throw new BerthError('invalid_input', '--as needs --user.');
      if (options.replace)
        await confirm(
          `Replace ${options.user ? `all that ${options.user} has` : 'the whole box'} with the backup?`,
          options,
        );
      await withDaemon(command, (client, isOwn) =>
        withKey(options, (source) =>
          options.list ? list(command, client, source) : restore(command, client, source, isOwn),
        ),
      );
    });
}

async function list(command: Command, client: Client, source: Source): Promise<void> {
  const result = await client.backup.list(source);
  const rows = result.backups.map(({ id, taken_at, user, bytes }) => ({
    id,
    taken: taken_at,
    of: user ?? 'the whole box',
    size: formatSize(bytes),
  }));
  show(command, result, table(rows, 'That repository has no backups.'));
}

async function restore(command: Command, client: Client, source: Source, isOwn: boolean): Promise<void> {
  const { backup, user, as, replace }: Options = command.opts();
  const done = await showingProgress((onProgress) =>
    client.backup.restore({ ...source, backup, user, as, replace }, { onProgress }),
  );
  const words = [`Restored ${done.user ?? 'the whole box'} as of ${done.taken_at}.`, ...done.notes];
  if (done.user === null) {
    if (!isOwn) await restarted(client);
    words.push(
      'Passwords, keys and memberships are as they were then. `berth backup status` tells whether backups go on.',
    );
    if (isOwn) words.push('Start Berth as usual.');
  }
  show(command, done, words.join('\n'));
}

/** With no daemon on the data folder, one runs for the length of `work`. */
async function withDaemon(
  command: Command,
  work: (client: Client, isOwn: boolean) => Promise<void>,
): Promise<void> {
  let client: Client;
  try {
    client = connect(command);
  } catch (error) {
    if (!isApiError(error, 'unreachable')) throw error;
    const { serveDuring } = await import('../../daemon/serve.ts');
    return serveDuring(findDataFolder(command.optsWithGlobals().dataDir), () => work(connect(command), true));
  }
  return work(client, false);
}

/** The box's own key is tried first, so that nobody is asked for one that it has. */
async function withKey(
  { from, sshKey, keyFile }: Options,
  work: (source: Source) => Promise<void>,
): Promise<void> {
  const { address, credentials } =
    from === undefined || from === 'backup'
      ? { address: from, credentials: undefined }
      : repositoryOf(from, sshKey);
  const { decodeFile } = await import('../../core/encoding.ts');
  const given = keyFile ? decodeFile(readFileSync(keyFile)) : process.env.BERTH_RECOVERY_KEY || undefined;
  const source = { from: address, credentials, recovery_key: given };
  try {
    await work(source);
  } catch (error) {
    if (given !== undefined || !isApiError(error, 'wrong_recovery_key')) throw error;
    const { hiddenInput } = await import('../hidden-input.ts');
    const typed = await hiddenInput('Recovery key: ').catch(() => {
      throw new BerthError(
        'invalid_input',
        'That repository needs its recovery key: give --key-file, or set BERTH_RECOVERY_KEY.',
      );
    });
    await work({ ...source, recovery_key: typed });
  }
}

async function restarted(client: Client): Promise<void> {
  for (const end = Date.now() + RESTART_SECONDS * 1000; Date.now() < end; await sleep(200))
    if (await client.ready().catch(() => undefined)) return;
  throw new BerthError(
    'internal',
    "The backup is restored, but Berth has not started again. Look at the daemon's log.",
  );
}
