import type { Command } from 'commander';
import { shellWord } from '../../core/shell.ts';
import { formatSize } from '../../core/sizes.ts';
import type { Restored } from '../../snapshots/members/restores.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { printable, show, table } from '../output.ts';
import { showingProgress } from '../progress.ts';

const FROM = ['--from <id>', 'the snapshot', 'latest'] as const;

export function addSnapshotCommands(program: Command): void {
  const snapshot = program
    .command('snapshot')
    .description('get back a home, a folder or a project as it was')
    .addOption(userOption());
  const api = () => connectAsUser(snapshot).snapshots;

  snapshot
    .command('list [path]')
    .description('list the snapshots of the home, or of the folder or project that a path is in')
    .action(async (path?: string) => {
      const result = await api().list(path);
      const rows = result.snapshots.map(({ id, taken_at, reason }) => ({ id, taken: taken_at, why: reason }));
      show(snapshot, result, table(rows, `${printable(result.area)} has no snapshot yet.`));
    });

  snapshot
    .command('take [path]')
    .description('take one now')
    .option('--all', 'of the whole box, as an admin')
    .action(async (path: string | undefined, { all }: { all?: boolean }) => {
      if (all) {
        const round = await showingProgress((onProgress) =>
          connect(snapshot).backup.snapshot({ onProgress }),
        );
        return show(snapshot, round, `Took a snapshot of the whole box: ${formatSize(round.bytes)}.`);
      }
      const taken = await api().take(path);
      show(snapshot, taken, `Took the snapshot ${taken.id} of ${printable(taken.area)}.`);
    });

  snapshot
    .command('files [path]')
    .description('list a folder as it was, and what has become of each thing in it')
    .option(...FROM)
    .action(async (path: string | undefined, { from }: { from: string }) => {
      const listing = await api().files(from, path);
      const rows = listing.entries.map(({ name, type, size, modified_ms, now }) => ({
        name: type === 'directory' ? `${name}/` : name,
        size: type === 'file' ? formatSize(size) : '',
        modified: new Date(modified_ms).toISOString(),
        now,
      }));
      show(snapshot, listing, table(rows, 'It was empty.') + (listing.truncated ? '\nThere are more.' : ''));
    });

  snapshot
    .command('restore <path>')
    .description('put back a file or a folder; what it replaces goes to the trash, and newer files stay')
    .option(...FROM)
    .option('--to <path>', 'restore it under another path')
    .option('--only-missing', 'leave alone what is there, even if it differs')
    .action(
      async (
        path: string,
        { from, to, onlyMissing }: { from: string; to?: string; onlyMissing?: boolean },
      ) => {
        const request = { snapshot: from, path, to, only_missing: onlyMissing };
        const restored = await showingProgress((onProgress) => api().restore(request, { onProgress }));
        show(snapshot, restored, printable(inWords(restored)) + undoHint(restored, snapshot.opts().user));
      },
    );

  snapshot
    .command('restores [path]')
    .description('list the restores that can be undone')
    .action(async (path?: string) => {
      const result = await api().restores(path);
      const rows = result.restores.map((each) => ({
        id: each.id,
        path: each.path,
        'as of': each.snapshot_taken_at,
        restored: each.restored_at,
        by: each.restored_by ?? '-',
      }));
      show(snapshot, result, table(rows, 'No restore here can be undone.'));
    });

  snapshot
    .command('undo <id> [path]')
    .description('undo a restore; what has been changed since stays')
    .action(async (id: string, path?: string) => {
      const result = await showingProgress((onProgress) => api().undo(id, path, { onProgress }));
      const kept = result.kept.map((each) => `\n  ${printable(each)}`).join('');
      const rest = ` ${result.kept_count} stayed, because it was changed since or its earlier version has left the trash:${kept}`;
      show(
        snapshot,
        result,
        `Undid ${result.undone} of ${result.undone + result.kept_count}.${result.kept_count > 0 ? rest : ''}`,
      );
    });
}

function inWords({ id, path, snapshot, added, replaced, skipped }: Restored): string {
  const left = skipped > 0 ? ` ${skipped} left alone.` : '';
  if (id === null)
    return `${path} lacks nothing that the snapshot of ${snapshot.taken_at} has.${left} For an older one, add --from <id>.`;
  return `Restored ${path} as of ${snapshot.taken_at}: ${added} brought back, ${replaced} replaced.${left}`;
}

function undoHint({ id, path }: Restored, user: string | undefined): string {
  return id === null
    ? ''
    : `\nTo undo it: berth snapshot${user ? ` --user ${user}` : ''} undo ${id} ${printable(shellWord(path))}`;
}
