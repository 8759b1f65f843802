import type { Command } from 'commander';
import type { GroupDefinition } from '../../policy/group.ts';
import { connect } from '../connect.ts';
import { readDefinition } from '../definition-file.ts';
import { show, table, withPending } from '../output.ts';

export function addGroupCommands(program: Command): void {
  const group = program.command('group').description('manage security groups: rules, profile and network');

  group
    .command('list')
    .description('list the groups and their members')
    .action(async () => {
      const result = await connect(group).groups.list();
      const rows = result.groups.map(({ name, profile, network, rules, members }) => ({
        name,
        profile,
        network,
        rules: String(rules.length),
        members: members.join(', ') || '-',
      }));
      show(group, result, table(rows, ''));
    });

  group
    .command('show <name>')
    .description('print a group as YAML, to edit and give to `group set`')
    .action(async (name: string) => {
      const result = await connect(group).groups.get(name);
      const { name: _, members: __, ...definition } = result;
      show(group, result, (await import('yaml')).stringify(definition).trimEnd());
    });

  group
    .command('set <name> <file>')
    .description('make or replace a group from a YAML or JSON file, or from standard input with -')
    .action(async (name: string, file: string) => {
      const result = await connect(group).groups.set(name, await readDefinition<GroupDefinition>(file));
      show(group, result, withPending(`Saved the group ${result.name}.`, result.pending));
    });

  group
    .command('assign <name> <username>')
    .description(
      'move a person to a group, and end their choice of others; a tighter profile or network restarts their computer',
    )
    .action(async (name: string, username: string) => {
      const user = await connect(group).users.update(username, { group: name });
      show(group, user, withPending(`${user.username} is in the group ${user.group}.`, user.pending));
    });

  group
    .command('allow <username> [names...]')
    .description('set the groups that a person may switch among, their own included; with none, they cannot')
    .action(async (username: string, allowed_groups: string[]) => {
      const user = await connect(group).users.update(username, { allowed_groups });
      const choice =
        allowed_groups.length > 0 ? `may switch among ${user.allowed_groups.join(', ')}` : 'cannot switch';
      show(group, user, `${user.username} is in the group ${user.group}, and ${choice}.`);
    });

  group
    .command('switch <name>')
    .description('move yourself to one of your allowed groups; your key needs the approve scope')
    .action(async (name: string) => {
      const user = await connect(group).switchGroup(name);
      show(group, user, withPending(`You are in the group ${user.group}.`, user.pending));
    });

  group
    .command('delete <name>')
    .description('remove a group that has no members, or reset a builtin one')
    .action(async (name: string) => {
      const result = await connect(group).groups.delete(name);
      show(group, result, withPending(`Removed your definition of ${name}.`, result.pending));
    });
}
