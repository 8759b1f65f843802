import { type Command, Option } from 'commander';
import type { App, AppDefaults } from '../../accounts/apps.ts';
import { APP_ROLES } from '../../core/roles.ts';
import { confirm } from '../confirm.ts';
import { connect } from '../connect.ts';
import { show, table, withPending } from '../output.ts';

type SetOptions = Partial<Pick<AppDefaults, 'role' | 'group'>> & {
  folder?: AppDefaults['folders'];
  folders: boolean;
};

const NO_APPS = 'There are no apps yet. Add one with `berth connect`.';

export function addAppCommands(program: Command): void {
  const command = program.command('app').description('manage apps that bring their own users');

  command
    .command('list')
    .description('list apps, and what their new users get')
    .action(async () => {
      const result = await connect(command).apps.list();
      show(command, result, table(result.apps.map(row), NO_APPS));
    });

  command
    .command('set <app>')
    .description("choose what an app's users get from now on; existing accounts stay as they are")
    .addOption(new Option('--role <role>', 'their role').choices(APP_ROLES))
    .option('--group <name>', 'their security group')
    .option(
      '--folder <name[:write]>',
      'a shared folder, read-only by default; repeat it for the whole list',
      add,
    )
    .addOption(new Option('--no-folders', 'no shared folders').conflicts('folder'))
    .action(async (name: string, { role, group, folder, folders }: SetOptions) => {
      const app = await connect(command).apps.update(name, { role, group, folders: folders ? folder : [] });
      show(command, app, table([row(app)], NO_APPS));
    });

  command
    .command('users <app>')
    .description("list an app's ids, and the account that each leads to")
    .action(async (app: string) => {
      const result = await connect(command).appUsers.list({ app });
      const rows = result.users.map(({ id, user, linked }) => ({
        id,
        username: user.username,
        account: linked ? 'linked' : 'made by the app',
      }));
      show(command, result, table(rows, 'It has no users yet. Each gets an account at their first call.'));
    });

  command
    .command('delete-user <app> <id>')
    .description('delete an account that an app made; its home goes to the trash')
    .option('-y, --yes', 'do not ask')
    .action(async (app: string, id: string, options: { yes?: boolean }) => {
      const { appUsers } = connect(command);
      const { username } = (await appUsers.get(id, { app })).user;
      await confirm(`Delete ${username}?`, options);
      const result = await appUsers.delete(id, { app });
      show(command, result, withPending(`Deleted ${username}.`, result.pending));
    });

  command
    .command('sign-in-link <app> <id>')
    .description('print a one-time link that signs a browser in to an account that an app made')
    .action(async (app: string, id: string) => {
      const result = await connect(command).appUsers.signInLink(id, { app });
      show(command, result, result.link);
    });

  command
    .command('link <app> <id> <code>')
    .description("lead an app's id to a person's own account, with the code from their Settings")
    .action(async (app: string, id: string, code: string) => {
      const result = await connect(command).appUsers.link(id, code, { app });
      const kept = result.set_aside
        ? `\nIts earlier account, ${result.set_aside}, keeps its files, and comes back if the link is undone.`
        : '';
      show(command, result, `This id now leads to ${result.user.username}.${kept}`);
    });

  command
    .command('unlink <app> <id>')
    .description('undo a link')
    .action(async (app: string, id: string) => {
      const result = await connect(command).appUsers.unlink(id, { app });
      const next = result.restored
        ? `leads to ${result.restored} again`
        : 'gets a new account at its next call';
      show(command, result, `Unlinked. This id ${next}.`);
    });
}

function row({ name, accounts, role, group, folders }: App): Record<string, string> {
  const shared = folders.map((folder) => `${folder.name}:${folder.access}`).join(', ');
  return { name, accounts: String(accounts), role, group, folders: shared || '-' };
}

function add(text: string, earlier: AppDefaults['folders'] = []): AppDefaults['folders'] {
  const name = text.replace(/:(read|write)$/, '');
  return [...earlier, { name, access: text.endsWith(':write') ? 'write' : 'read' }];
}
