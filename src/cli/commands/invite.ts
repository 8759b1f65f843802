import { type Command, Option } from 'commander';
import type { NewInvite } from '../../accounts/invites.ts';
import { ROLES } from '../../core/roles.ts';
import { connect } from '../connect.ts';
import { show, table, wantsJson } from '../output.ts';

export function addInviteCommands(program: Command): void {
  const invite = program.command('invite').description('make links with which people join');

  invite
    .command('add [note]')
    .description('print a link that makes one account; the note says whom it is for')
    .addOption(new Option('--role <role>', 'what they may do').choices(ROLES).default('operator'))
    .option('--group <name>', 'their security group, such as restricted')
    .action(async (note: string | undefined, { role, group }: NewInvite) => {
      const made = await connect(invite).invites.create({ role, group, note });
      show(invite, made, made.link);
      if (!wantsJson(invite) && process.stdout.isTTY)
        console.error(`It works once, until ${made.expires_at.slice(0, 10)}.`);
    });

  invite
    .command('list')
    .description('list the invites that are open')
    .action(async () => {
      const result = await connect(invite).invites.list();
      const rows = result.invites.map(({ id, note, role, group, expires_at }) => ({
        id,
        note: note ?? '-',
        role,
        group,
        expires: expires_at.slice(0, 10),
      }));
      show(invite, result, table(rows, 'No invite is open. Make one with `berth invite add`.'));
    });

  invite
    .command('revoke <id>')
    .description('revoke an invite, by the id that `list` shows')
    .action(async (id: string) => show(invite, await connect(invite).invites.revoke(id), `Revoked ${id}.`));
}
