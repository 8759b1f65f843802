import { type Command, Option } from 'commander';
import { LIMITS } from '../../core/limits.ts';
import type { TrashItem } from '../../files/deletions.ts';
import { confirm } from '../confirm.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { printable, show, table } from '../output.ts';

export function addTrashCommands(program: Command): void {
  const trash = program
    .command('trash')
    .description(`get back what the file tools deleted in the last ${LIMITS.trashDays} days`)
    .addOption(userOption())
    .addOption(
      new Option('--in <path>', 'a shared folder or a project, for its trash').default('~', 'the home'),
    );
  const where = (): string => trash.opts().in;

  trash
    .command('list')
    .description('list what was deleted, newest first')
    .action(async () => {
      const api = connectAsUser(trash).trash;
      const items: TrashItem[] = [];
      for (let more = true; more; ) {
        const page = await api.list(where(), items.at(-1)?.id);
        items.push(...page.items);
        more = page.truncated && page.items.length > 0;
      }
      const rows = items.map(({ id, path, type, deleted_at, deleted_by }) => ({
        id,
        path: type === 'directory' ? `${path}/` : path,
        deleted: deleted_at,
        by: deleted_by ?? '-',
      }));
      show(
        trash,
        { items },
        table(rows, 'This trash is empty. For that of a shared folder or a project, add --in <path>.'),
      );
    });

  trash
    .command('restore <id>')
    .description('put an item back; nothing is ever replaced')
    .option('--to <path>', 'another place in the same home, folder or project')
    .action(async (id: string, { to }: { to?: string }) => {
      const result = await connectAsUser(trash).trash.restore({ id, path: where(), to });
      show(trash, result, `Restored ${printable(result.path)}.`);
    });

  trash
    .command('empty [id]')
    .description('erase one item for good, or all of them')
    .option('-y, --yes', 'do not ask first')
    .action(async (id: string | undefined, options: { yes?: boolean }) => {
      await confirm(`Erase ${id ?? `the whole trash of ${where()}`} for good?`, options);
      const result = await connectAsUser(trash).trash.empty(where(), id);
      show(trash, result, `Erased ${result.erased} ${result.erased === 1 ? 'item' : 'items'}.`);
    });
}
