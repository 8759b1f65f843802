import { resolve } from 'node:path';
import type { Command } from 'commander';
import { shellWord } from '../../core/shell.ts';
import type { Folder } from '../../sharing/folders.ts';
import type { Access } from '../../sharing/spaces.ts';
import { confirm } from '../confirm.ts';
import { connect } from '../connect.ts';
import { accessFrom, memberList, showMembership, writeOption } from '../membership.ts';
import { show, table, withPending } from '../output.ts';

export function addFolderCommands(program: Command): void {
  const folder = program.command('folder').description('manage shared folders, as an admin');

  function showMade(verb: string, made: Folder): void {
    const next = `berth folder share ${shellWord(made.name)} <username or everyone>`;
    show(folder, made, `${verb} ${made.path}. It has no members yet: ${next}`);
  }

  async function setMember(name: string, username: string, access: Access | null): Promise<void> {
    const change = await connect(folder).folders.setMember(name, username, access);
    showMembership(folder, username, `shared/${name}`, change);
  }

  folder
    .command('add <name>')
    .description('make an empty shared folder')
    .action(async (name: string) => showMade('Made', await connect(folder).folders.create(name)));

  folder
    .command('link <name> <directory>')
    .description('share a directory of this box as it is, such as a photo disk')
    .option('--writable', 'allow members to be given write access')
    .action(async (name: string, directory: string, { writable }: { writable?: boolean }) => {
      const link = { name, host_path: resolve(directory), writable };
      showMade('Linked', await connect(folder).folders.link(link));
    });

  folder
    .command('list')
    .description('list shared folders and their members')
    .action(async () => {
      const result = await connect(folder).folders.list();
      const rows = result.folders.map(({ name, members, link }) => ({
        name,
        members: memberList(members),
        'linked to': link ? `${link.host_path}${link.writable ? '' : ' (read-only)'}` : '-',
      }));
      show(
        folder,
        result,
        table(rows, 'There are no shared folders. An admin makes one with `berth folder add <name>`.'),
      );
    });

  folder
    .command('share <name> <username>')
    .description('let a person, or "everyone", read it')
    .addOption(writeOption())
    .action((name: string, username: string, options: { write?: boolean }) =>
      setMember(name, username, accessFrom(options)),
    );

  folder
    .command('unshare <name> <username>')
    .description("take access away, which restarts that person's computer")
    .action((name: string, username: string) => setMember(name, username, null));

  folder
    .command('delete <name>')
    .description("move it to the data folder's trash; a linked directory stays as it is")
    .option('-y, --yes', 'do not ask first')
    .action(async (name: string, options: { yes?: boolean }) => {
      await confirm(`Delete shared/${name}, and restart its members' computers?`, options);
      const result = await connect(folder).folders.delete(name);
      show(folder, result, withPending(`Deleted shared/${name}. No file was erased.`, result.pending));
    });
}
