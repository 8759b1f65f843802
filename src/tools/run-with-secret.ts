import { z } from 'zod';
import { whyOffline } from '../policy/offline.ts';
import { hostSchema } from '../secrets/hosts.ts';
import { argument } from './arguments.ts';
import { commandResult } from './command-result.ts';
import { defineTool } from './tool.ts';

export const runWithSecret = defineTool({
  name: 'run_with_secret',
  description:
    'Run git, gh, psql or another registered program with a token, key or password that the user has stored, ' +
    'and that you never see. For git: clone, fetch, pull, push and ls-remote of private repositories; commit ' +
    'with execute_cmd. Give gh --repo. There is no shell, so no pipes, globs or variables. list_items with type secrets shows ' +
    'what you may use.',
  needs: 'command.run',
  paths: { workdir: '.' },
  input: z.strictObject({
    binary: z.string().max(32).describe('Its name, such as git.'),
    args: z
      .array(argument)
      .max(1000)
      .default([])
      .describe('One word each, such as ["push", "-u", "origin", "main"].'),
    workdir: argument.max(4096).optional().describe('The folder to run in. Default: the working folder.'),
    stdin: z.string().optional().describe("The program's whole standard input. git takes none."),
    host: hostSchema.optional().describe("Where the secrets cover several hosts. git uses the remote's."),
    secret: z.string().max(128).optional().describe("The secret's name, where several would serve."),
  }),

  async run(request, context) {
    const { user, group, origin, computer, signal, secrets, scrubbing } = context;
    const { agent, callers } = origin;
    const caller = { user, agent, callers, computer, offline: whyOffline(group), signal };
    const report = await secrets.run(request, caller).catch((error: unknown) => {
      // It may quote what a program said.
      if (error instanceof Error) error.message = scrubbing.text(context, error.message);
      throw error;
    });
    const onTimeout = "An admin can raise this program's timeout.";
    return commandResult(report, context, { onTimeout });
  },
});
