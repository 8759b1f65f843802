import { type Command, InvalidArgumentError, Option } from 'commander';
import type { MemoryChange } from '../../files/memory.ts';
import type { Access } from '../../sharing/spaces.ts';
import { connect, connectAsUser, userOption } from '../connect.ts';
import { accessFrom, showMembership, writeOption } from '../membership.ts';
import { show, table } from '../output.ts';

export function addMemoryCommands(program: Command): void {
  const memory = program
    .command('memory')
    .description('search notes, undo changes and share the shared store');
  addNoteCommands(memory);
  addMemberCommands(memory);
}

function addNoteCommands(memory: Command): void {
  memory
    .command('search <words...>')
    .description('find notes by their words')
    .addOption(userOption())
    .addOption(new Option('--scope <scope>', 'only this store').choices(['all', 'user', 'shared']))
    .option('-n, --limit <count>', 'how many notes (default 10)', count)
    .action(
      async (
        words: string[],
        options: { scope?: 'all' | 'user' | 'shared'; limit?: number },
        command: Command,
      ) => {
        const input = { query: words.join(' '), scope: options.scope, limit: options.limit };
        const { data } = await connectAsUser(command).tools.call('memory_search', input);
        const rows = data.hits.map(({ path, snippet }) => ({ path, snippet }));
        const heading = data.partial ? 'No note has all the words. These have some:\n' : '';
        show(
          command,
          data,
          [heading + table(rows, 'No note matches.'), data.notice].filter(Boolean).join('\n'),
        );
      },
    );

  memory
    .command('history [path]')
    .description('list the changes to a note, a folder or shared-memory (default: user-memory)')
    .addOption(userOption())
    .option('-n, --limit <count>', 'how many changes (default 50)', count)
    .option('--before <id>', 'only changes older than this one')
    .action(
      async (path: string | undefined, options: { limit?: number; before?: string }, command: Command) => {
        const { limit, before } = options;
        const result = await connectAsUser(command).memory.history({ path, limit, before });
        const rows = result.changes.map((change) => ({
          id: change.id,
          when: `${change.changed_at.slice(0, 19)}Z`,
          author: change.author,
          change: inWords(change),
        }));
        const more = result.truncated ? `\nThere is more: add --before ${rows.at(-1)?.id}` : '';
        show(command, result, table(rows, 'There are no changes.') + more);
      },
    );

  memory
    .command('show <id>')
    .description('show what one change did; with --json, the whole text before and after')
    .addOption(userOption())
    .action(async (id: string, _, command: Command) => {
      const change = await connectAsUser(command).memory.change(id);
      const [before, after] = [change.before ?? '', change.after ?? ''];
      const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
      const options = { timeout: 5000, headerOptions: FILE_HEADERS_ONLY };
      const patch =
        before === after
          ? ''
          : (createTwoFilesPatch('before', 'after', before, after, undefined, undefined, options) ??
            'The texts differ too much to compare. --json gives both.');
      const heading = `${change.author}, ${change.changed_at}: ${inWords(change)}`;
      show(command, change, printableLines(`${heading}\n${patch}`.trimEnd()));
    });

  memory
    .command('undo <id>')
    .description('take one change back, by the id that `history` shows')
    .addOption(userOption())
    .option('--force', 'go back to the text before it, dropping later changes to that note')
    .action(async (id: string, options: { force?: boolean }, command: Command) => {
      const result = await connectAsUser(command).memory.undo(id, options);
      const others = result.count > 1 ? `, and ${result.count - 1} more in it` : '';
      show(command, result, printableLines(`${result.change.id}: ${inWords(result.change)}${others}.`));
    });
}

function addMemberCommands(memory: Command): void {
  memory
    .command('members')
    .description('list who has the shared store')
    .action(async () => {
      const result = await connect(memory).sharedMemory.members();
      const rows = result.members.map(({ user, access }) => ({ user, access }));
      show(memory, result, table(rows, 'Nobody has it. Add someone with `berth memory share <username>`.'));
    });

  async function setMember(username: string, access: Access | null): Promise<void> {
    showMembership(
      memory,
      username,
      'shared-memory',
      await connect(memory).sharedMemory.setMember(username, access),
    );
  }

  memory
    .command('share <username>')
    .description('let a person, or "everyone", read the shared store')
    .addOption(writeOption())
    .action((username: string, options: { write?: boolean }) => setMember(username, accessFrom(options)));

  memory
    .command('unshare <username>')
    .description('take the shared store away; what they wrote there stays')
    .action((username: string) => setMember(username, null));
}

function inWords({ action, type, path, from, undoes }: MemoryChange): string {
  const what = `${from === null ? '' : `${from} to `}${path}${type === 'directory' ? '/' : ''}`;
  return `${action} ${what}${undoes === null ? '' : ` (undoes ${undoes})`}`;
}

function count(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

/** Notes come from other people, and must not be able to drive the terminal. */
function printableLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\P{Cc}\n\t]/gu, '?');
}
