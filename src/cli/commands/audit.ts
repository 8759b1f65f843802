import type { Command } from 'commander';
import type { AuditFilter } from '../../http/routes/audit.ts';
import { connect } from '../connect.ts';
import { show, table } from '../output.ts';

export function addAuditCommand(program: Command): void {
  const audit = program
    .command('audit')
    .description('list security events, newest first')
    .option('--event <name>', 'an event, or the start of its name, such as approval')
    .option('-u, --user <username>', 'only what they did, or what concerns them')
    .option('--since <date>', 'such as 2027-01-31')
    .option('--before <id>', 'only entries older than this one')
    .option('-n, --limit <count>', 'at most so many', '100')
    .action(async (filter: AuditFilter) => {
      const result = await connect(audit).audit(filter);
      const rows = result.entries.map(({ id, at, event, actor, subject, details }) => ({
        id: String(id),
        at,
        event: event.replace('security.', ''),
        by: actor ?? '-',
        about: subject ?? '-',
        details: JSON.stringify(details),
      }));
      const more = result.truncated ? `\nThere are more: add --before ${result.entries.at(-1)?.id}.` : '';
      show(audit, result, table(rows, 'No entry matches.') + more);
    });
}
