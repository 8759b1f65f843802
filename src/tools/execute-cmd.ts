import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { Commands } from '../runtime/commands.ts';
import { argument } from './arguments.ts';
import { commandResult } from './command-result.ts';
import { defineTool } from './tool.ts';

const { defaultTimeoutSeconds, maxTimeoutSeconds } = LIMITS;

const ALTERED =
  'Secrets were hidden from this output. For the exact bytes of a file, download it: berth file get.';

export const executeCmd = defineTool({
  name: 'execute_cmd',
  description:
    'Run a bash command on your own Debian computer. Use it to run programs, not to handle files: ' +
    'read_file, write_file, edit_file, list_files and grep_files are safer than cat, echo, sed, ls and grep, ' +
    'and only they reach memory. Each call starts a new shell in the working folder, so cd and variables do not carry ' +
    'over. Nothing can answer a prompt. For a server or a long job set background, then use the process tool.',
  needs: 'command.run',
  input: z.strictObject({
    command: argument.min(1, 'must not be empty').describe('The command line, as you would type it in bash.'),
    workdir: argument.max(4096).optional().describe('The folder to start in. Default: the working folder.'),
    timeout: z
      .number()
      .positive()
      .max(maxTimeoutSeconds, `at most ${maxTimeoutSeconds} seconds; for longer work, set background instead`)
      .optional()
      .describe(
        `Seconds until the command and all that it started are ended. Default ${defaultTimeoutSeconds}; ` +
          'none in the background.',
      ),
    stdin: z.string().optional().describe("The command's whole standard input."),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not a valid variable name'), argument)
      // With these, bash would skip the start-up file that gives it its command.
      .refine(
        (env) => !('POSIXLY_CORRECT' in env || 'POSIX_PEDANTIC' in env || 'SHELLOPTS' in env),
        'set POSIXLY_CORRECT and SHELLOPTS in the command itself',
      )
      .optional()
      .describe('Extra environment variables.'),
    background: z.boolean().optional().describe('Return at once with a process id, and keep running.'),
  }),
  paths: { workdir: '.' },
  commandLine: (input) => input,

  async run({ background, ...given }, context) {
    const { computer, signal, secrets, scrubbing } = context;
    const command = { ...given, variables: secrets.variablesFor(context) };
    const commands = new Commands(computer, signal);
    if (background) {
      const { id, report } = await commands.start(command);
      return commandResult(report, context, { processId: id });
    }
    if (context.patienceSeconds !== undefined) {
      // No default timeout, since a long command becomes a background one.
      const { id, report } = await commands.runOrLeave(command, context.patienceSeconds);
      return commandResult(report, context, { processId: report.running ? id : undefined });
    }
    if (!context.live) {
      const { timeout = defaultTimeoutSeconds } = command;
      if (!context.preview) return commandResult(await commands.run({ ...command, timeout }), context);
      const preview = scrubbing.live(context, context.preview);
      const report = await commands
        .runPreviewed({ ...command, timeout }, preview)
        .finally(() => preview.end());
      return commandResult(report, context);
    }
    // A live caller watches the command and can end it, so it runs for as long as they stay.
    const live = scrubbing.live(context, context.live);
    const report = await commands.run(command, live).finally(() => live.end());
    return commandResult(report, context, { notices: live.hidden > 0 ? [ALTERED] : [] });
  },
});
