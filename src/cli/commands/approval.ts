import type { Command } from 'commander';
import type { Approval } from '../../policy/deciders.ts';
import { connect } from '../connect.ts';
import { show } from '../output.ts';

export function addApprovalCommands(program: Command): void {
  const approval = program
    .command('approval')
    .description("decide the calls that wait for somebody's approval");

  approval
    .command('list')
    .description('show what waits, with all of its arguments')
    .action(async () => {
      const result = await connect(approval).approvals.list();
      const more = result.truncated ? '\n\nMore are waiting. Decide these first.' : '';
      show(
        approval,
        result,
        (result.approvals.map(describeApproval).join('\n\n') || 'Nothing is waiting.') + more,
      );
    });

  for (const decision of ['approve', 'deny'] as const) {
    approval
      .command(`${decision} <id>`)
      .description(decision === 'approve' ? 'let the same call through once, within the hour' : 'refuse it')
      .action(async (id: string) => {
        const result = await connect(approval).approvals.decide(id, decision);
        show(approval, result, `${result.user}'s ${result.tool} is ${result.state}.`);
      });
  }
}

export function describeApproval({
  id,
  user,
  tool,
  agent,
  reasons,
  targets,
  arguments: input,
  expires_at,
}: Approval): string {
  const lines = [
    `${id}: ${tool} for ${user}, until ${expires_at}`,
    JSON.stringify({ agent, reasons, targets, arguments: input }, null, 2),
  ];
  // Nothing invisible may hide in what a person is asked to approve.
  return lines
    .join('\n')
    .replace(/(?!\n)[\p{C}\p{Zl}\p{Zp}]/gu, (odd) => `\\u{${odd.codePointAt(0)?.toString(16)}}`);
}
