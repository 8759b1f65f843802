import type { Command } from 'commander';
import type { Client } from '../../client/index.ts';
import { type ProjectRef, parseProjectRef } from '../../namespace/project-ref.ts';
import type { ProjectChange } from '../../sharing/projects.ts';
import type { Access } from '../../sharing/spaces.ts';
import { confirm } from '../confirm.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { accessFrom, memberList, showMembership, writeOption } from '../membership.ts';
import { show, table, withPending } from '../output.ts';

export function addProjectCommands(program: Command): void {
  const project = program
    .command('project')
    .description("make and share a person's projects")
    .addOption(userOption())
    .addHelpText('after', '\nA <project> is owner/slug, or the slug of one of your own.');

  async function open(path: string): Promise<{ projects: Client['projects']; ref: ProjectRef; me: string }> {
    const client = connectAsUser(project);
    // With no user the name is a dummy, and the daemon says what is missing.
    const me = (await client.me()).user?.username ?? '-';
    return { projects: client.projects, ref: parseProjectRef(path, me), me };
  }

  async function setMember(path: string, username: string | undefined, access: Access | null): Promise<void> {
    const { projects, ref, me } = await open(path);
    const change = await projects.setMember(ref, username ?? me, access);
    showMembership(project, username ?? me, `projects/${ref.owner}/${ref.slug}`, change);
  }

  async function update(path: string, change: ProjectChange): Promise<void> {
    const { projects, ref } = await open(path);
    const changed = await projects.update(ref, change);
    show(project, changed, withPending(`${changed.name} is at ${changed.path}.`, changed.pending));
  }

  async function block(username: string, blocked: boolean): Promise<void> {
    const words = `New shares from ${username} are ${blocked ? 'refused' : 'accepted'}.`;
    show(project, await connectAsUser(project).blocks.set(username, blocked), words);
  }

  project
    .command('add <name>')
    .description('make a project; its path comes from its name')
    .option('--description <text>', 'what it is for')
    .action(async (name: string, { description }: { description?: string }) => {
      const made = await connectAsUser(project).projects.create({ name, description });
      show(project, made, withPending(`Made ${made.path}.`, made.pending));
    });

  project
    .command('list')
    .description('list the projects that you own or were invited to')
    .action(async () => {
      const result = await connectAsUser(project).projects.list();
      const rows = result.projects.map(({ path, name, members }) => ({
        path,
        name,
        members: memberList(members),
      }));
      show(
        project,
        result,
        table(rows, 'There are no projects yet. Make one with `berth project add <name>`.'),
      );
    });

  project
    .command('change <project>')
    .description('change its name or description; the path stays')
    .option('--name <name>', 'its new name')
    .option('--description <text>', 'what it is for')
    .action(update);

  project
    .command('share <project> <username>')
    .description('let a person read it')
    .addOption(writeOption())
    .action((path: string, username: string, options: { write?: boolean }) =>
      setMember(path, username, accessFrom(options)),
    );

  project
    .command('unshare <project> <username>')
    .description('remove a member, which restarts their computer')
    .action((path: string, username: string) => setMember(path, username, null));

  project
    .command('leave <project>')
    .description('remove yourself, which restarts your computer')
    .action((path: string) => setMember(path, undefined, null));

  project
    .command('hand-over <project> <username>')
    .description('make a member its owner; you keep write access')
    .action((path: string, owner: string) => update(path, { owner }));

  project
    .command('delete <project>')
    .description("move it to the data folder's trash")
    .option('-y, --yes', 'do not ask first')
    .action(async (path: string, options: { yes?: boolean }) => {
      const { projects, ref } = await open(path);
      const found = await projects.get(ref);
      await confirm(`Delete ${found.path}, and restart its members' computers?`, options);
      const result = await projects.delete(ref);
      show(
        project,
        result,
        withPending(`Deleted ${found.path}. An admin can still get its files.`, result.pending),
      );
    });

  project
    .command('block <username>')
    .description('refuse new shares from a person')
    .action((username: string) => block(username, true));

  project
    .command('unblock <username>')
    .description('undo block')
    .action((username: string) => block(username, false));

  project
    .command('blocked')
    .description('list whom you have blocked')
    .action(async () => {
      const result = await connectAsUser(project).blocks.list();
      show(project, result, result.blocked.join('\n') || 'Nobody is blocked.');
    });
}
