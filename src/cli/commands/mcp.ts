import type { Command } from 'commander';
import { targetOf, userOption } from '../connect.ts';

export function addMcpCommand(program: Command): void {
  const mcp = program
    .command('mcp')
    .description('serve MCP on standard input and output, for a client that cannot use HTTP')
    .addOption(userOption())
    .action(async ({ user }: { user?: string }) => {
      const { bridge } = await import('../mcp-bridge.ts');
      await bridge({ ...targetOf(mcp), user });
    });
}
