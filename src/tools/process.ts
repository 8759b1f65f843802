import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { Commands } from '../runtime/commands.ts';
import type { ListedProcess } from '../runtime/reports.ts';
import { type CommandData, commandResult } from './command-result.ts';
import { defineTool, type ToolContext, type ToolResult } from './tool.ts';

type ProcessData = Partial<CommandData> & { processes?: ListedProcess[] };

const DEFAULT_WAIT_SECONDS = 20;
const WRITE_PATIENCE_SECONDS = 5;
// Long enough for an interactive program to answer the line that it was just given.
const REPLY_SECONDS = 0.2;

export const processTool = defineTool({
  name: 'process',
  description:
    'Work with commands that execute_cmd started in the background. list: show them. read: get the output ' +
    'since the last read. write: send input. wait: read once it has exited, or when the timeout passes. ' +
    'kill: end it and all that it started.',
  needs: 'command.run',
  input: z.strictObject({
    action: z.enum(['list', 'read', 'write', 'wait', 'kill']),
    process_id: z.string().max(64).optional().describe('From execute_cmd. Needed for all but list.'),
    input: z.string().optional().describe('For write: the text to send. End a line with \\n.'),
    close_stdin: z.boolean().optional().describe('For write: end the input afterwards, as Ctrl-D would.'),
    timeout: z
      .number()
      .min(0)
      .max(LIMITS.maxTimeoutSeconds)
      .optional()
      .describe(`For wait: seconds, by default ${DEFAULT_WAIT_SECONDS}. The process is not ended.`),
  }),

  async run(args, context): Promise<ToolResult<ProcessData>> {
    const {
      action,
      process_id: id,
      input,
      close_stdin: close = false,
      timeout = DEFAULT_WAIT_SECONDS,
    } = args;
    const commands = new Commands(context.computer, context.signal);
    if (action === 'list') return listing(await commands.list(), context);
    if (id === undefined) throw new BerthError('invalid_input', `process_id: required for ${action}`);

    if (action === 'write') {
      if (!input && !close) throw new BerthError('invalid_input', 'write needs input, close_stdin or both');
      await commands.write(id, [Buffer.from(input ?? '')], { close, timeout: WRITE_PATIENCE_SECONDS });
    }
    const report = await (action === 'kill'
      ? commands.kill(id)
      : commands.wait(
          id,
          { read: 0, write: REPLY_SECONDS, wait: Math.min(timeout, context.patienceSeconds ?? timeout) }[
            action
          ],
        ));
    return commandResult(report, context, { processId: id });
  },
});

function listing(listed: ListedProcess[], context: ToolContext): ToolResult<ProcessData> {
  const processes = listed.map((each) => ({
    ...each,
    command: context.scrubbing.text(context, each.command),
  }));
  const lines = processes.map(({ process_id, running, timed_out, exit_code, command }) => {
    const state = running ? 'running' : timed_out ? 'timed out' : `exited with ${exit_code}`;
    return `${process_id}  ${state}  ${JSON.stringify(command)}`;
  });
  return { text: lines.join('\n') || 'There are no background commands.', data: { processes } };
}
