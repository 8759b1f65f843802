import { text } from 'node:stream/consumers';
import { Argument, type Command, Option } from 'commander';
import type { UserChange } from '../../accounts/accounts.ts';
import { newId } from '../../core/ids.ts';
import { ROLES, type Role } from '../../core/roles.ts';
import { confirm } from '../confirm.ts';
import { connect } from '../connect.ts';
import { show, table, withPending } from '../output.ts';

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('add and manage people');

  async function update(username: string, change: UserChange, words: string): Promise<void> {
    const changed = await connect(user).users.update(username, change);
    show(user, changed, withPending(words, changed.pending));
  }

  user
    .command('add <username>')
    .description('add a person, with a home and a computer of their own')
    .addOption(new Option('--role <role>', 'what they may do').choices(ROLES).default('operator'))
    .option('--group <name>', 'their security group, such as restricted for a child')
    .option('--password-stdin', 'read a password from standard input')
    .action(async (username: string, options: { role: Role; group?: string; passwordStdin?: boolean }) => {
      const { role, group, passwordStdin } = options;
      const password = passwordStdin ? await readPassword() : undefined;
      const made = await connect(user).users.create({ username, role, group, password });
      show(user, made, `Added ${made.username} (${made.role}), in the group ${made.group}.`);
    });

  user
    .command('list')
    .description('list everybody')
    .action(async () => {
      const result = await connect(user).users.list();
      const rows = result.users.map(({ username, role, group, active, id, group_chat }) => ({
        username,
        role: group_chat === undefined ? role : `${role} (group chat)`,
        group,
        state: active ? 'active' : 'deactivated',
        id,
      }));
      show(user, result, table(rows, 'There are no users yet. Add one with `berth user add <username>`.'));
    });

  user
    .command('rename <username> <new-username>')
    .description('change a username; the home and the keys stay')
    .action((from: string, to: string) =>
      update(from, { username: to }, `Renamed ${from} to ${to.toLowerCase()}.`),
    );

  user
    .command('role <username>')
    .addArgument(new Argument('<role>').choices(ROLES))
    .description('change what a person may do')
    .action((username: string, role: Role) =>
      update(username, { role }, `The role of ${username} is now ${role}.`),
    );

  user
    .command('reset-password <username>')
    .description('give a person a new password, print it, and sign them out everywhere')
    .option('--password-stdin', 'read the password from standard input')
    .action(async (username: string, { passwordStdin }: { passwordStdin?: boolean }) => {
      const password = passwordStdin ? await readPassword() : [newId(5), newId(5), newId(5)].join('-');
      const changed = await connect(user).users.resetPassword(username, password);
      if (passwordStdin) show(user, changed, `Set the password of ${changed.username}.`);
      else show(user, { ...changed, password }, `The password of ${changed.username} is now ${password}`);
    });

  user
    .command('sign-out <username>')
    .description("end a person's sign-ins on all their devices; their keys stay")
    .action(async (username: string) => {
      const result = await connect(user).signIns.endAll(username);
      show(user, result, `Signed ${username} out everywhere.`);
    });

  user
    .command('deactivate <username>')
    .description("end a person's sign-ins and processes, and refuse their keys; their files stay")
    .action((username: string) => update(username, { active: false }, `Deactivated ${username}.`));

  user
    .command('activate <username>')
    .description('undo deactivate')
    .action((username: string) => update(username, { active: true }, `Activated ${username}.`));

  user
    .command('delete <username>')
    .description("delete a person; their files move to the data folder's trash")
    .option('-y, --yes', 'do not ask first')
    .action(async (username: string, options: { yes?: boolean }) => {
      await confirm(`Delete ${username}, their keys and their computer?`, options);
      const result = await connect(user).users.delete(username);
      const words = `Deleted ${username}. Their files are in the data folder, under trash/.`;
      show(user, result, withPending(words, result.pending));
    });
}

async function readPassword(): Promise<string> {
  return (await text(process.stdin)).replace(/\r?\n$/, '');
}
