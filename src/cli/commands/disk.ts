import { Argument, type Command } from 'commander';
import { formatSize } from '../../core/sizes.ts';
import type { DiskEntry } from '../../disk/report.ts';
import type { BoxSpace } from '../../disk/volume.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { printable, show, table } from '../output.ts';

export function addDiskCommands(program: Command): void {
  const disk = program.command('disk').description('see who uses the disk, and set limits');

  disk
    .command('list', { isDefault: true })
    .description('list every user, folder and project, the largest first; for an admin')
    .action(async (_, command: Command) => {
      const listing = await connect(command).disk.list();
      const rows = listing.entries.toSorted((a, b) => b.used - a.used).map(rowOf);
      show(command, listing, `${table(rows, 'There are no users yet.')}\n\n${boxWords(listing.box)}`);
    });

  disk
    .command('usage')
    .description("show what one person's space is taken by")
    .addOption(userOption())
    .action(async (_, command: Command) => {
      const status = await connectAsUser(command).runtime.disk();
      const parts = Object.entries(status.user.parts).map(([part, bytes]) => ({
        part,
        used: formatSize(bytes),
      }));
      const tables = [[status.user, ...status.spaces].map(rowOf), parts].map((rows) => table(rows, ''));
      show(command, status, [...tables, boxWords(status.box)].join('\n\n'));
    });

  disk
    .command('limit')
    .description('set the limit of a user, a folder or a project')
    .addArgument(new Argument('<kind>').choices(['user', 'folder', 'project']))
    .argument('<name>', "a project's is owner/slug")
    .argument('<limit>', 'a size such as 20g, a share of the disk such as 25%, none, or default')
    .action(async (kind: DiskEntry['kind'], name: string, limit: string, _, command: Command) => {
      if (kind === 'project' && !/^[^/]+\/[^/]+$/.test(name)) command.error('error: a project is owner/slug');
      const entry = await connect(command).disk.setLimit({ kind, name }, limit);
      const over = isOver(entry) ? ' Writes there are refused until something is deleted.' : '';
      show(
        command,
        entry,
        `${printable(entry.name)} uses ${usedWords(entry)}. Limit: ${limitWords(entry)}.${over}`,
      );
    });
}

function rowOf(entry: DiskEntry): Record<string, string> {
  return {
    kind: entry.kind,
    name: entry.name,
    used: usedWords(entry),
    trash: formatSize(entry.parts.trash),
    limit: limitWords(entry) + (isOver(entry) ? ', exceeded' : ''),
  };
}

function isOver({ used, limit }: DiskEntry): boolean {
  return limit !== null && used > limit;
}

function usedWords({ used, complete, measured_at }: DiskEntry): string {
  return `${complete && measured_at ? '' : 'at least '}${formatSize(used)}`;
}

function limitWords({ limit, override, counts_against, linked }: DiskEntry): string {
  if (linked) return 'none (linked)';
  if (counts_against) return `part of ${counts_against}'s`;
  return (limit === null ? 'none' : formatSize(limit)) + (override === null ? ' (default)' : '');
}

function boxWords({ free, total, reserve, low }: BoxSpace): string {
  const state = low ? ' It has been reached, so members cannot write.' : '';
  return `${formatSize(free)} of ${formatSize(total)} is free. The reserve is ${formatSize(reserve)}.${state}`;
}
