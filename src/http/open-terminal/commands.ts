import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { route } from '../route.ts';
import { count, optional } from './arguments.ts';
import { BASE } from './base.ts';
import type { ChatOf } from './chat.ts';
import type { Operation } from './operation.ts';
import { Processes } from './processes.ts';

const DEFAULT_WAIT_SECONDS = 25;

const seconds = z.coerce.number().min(0).max(LIMITS.commandWaitSeconds);
const tail = optional(count(1), 'Give only this many entries of output, from the end.');

export function commandOperations(chatOf: ChatOf): Operation[] {
  const processes = new Processes();
  return [
    {
      id: 'run_command',
      description:
        "Run a bash command on the user's own Debian computer. Each call starts a new shell, so cd and variables " +
        'do not carry over. One that is still running after wait goes on: follow it with get_process_status. For ' +
        'files prefer the file tools, which alone reach memory.',
      like: 'execute_cmd',
      route: route({
        method: 'POST',
        path: `${BASE}/execute`,
        needs: 'command.run',
        query: z.object({
          wait: optional(seconds, `Seconds to wait for it to finish. Default: ${DEFAULT_WAIT_SECONDS}.`),
          tail,
        }),
        body: z.object({
          command: z.string().describe('The command line, as you would type it in bash.'),
          cwd: optional(z.string(), 'The folder to start in. Default: the working directory.'),
          env: optional(z.record(z.string(), z.string()), 'Extra environment variables.'),
        }),
        handle(request) {
          const { command, cwd = '.', env } = request.body;
          const { wait = DEFAULT_WAIT_SECONDS, tail } = request.query;
          const chat = chatOf(request);
          return processes.run(chat, { command, workdir: chat.resolve(cwd), env }, wait, { tail });
        },
      }),
    },
    {
      id: 'get_process_status',
      description: 'Get the state and the output of a command that run_command started.',
      like: 'process',
      route: route({
        method: 'GET',
        path: `${BASE}/execute/:process_id/status`,
        needs: 'command.run',
        query: z.object({
          wait: optional(seconds, 'Seconds to wait for it to finish. Default: 0.'),
          offset: optional(count(0), 'The next_offset of the last reply, to get only what is new.'),
          tail,
        }),
        handle: (request) =>
          processes.status(
            chatOf(request),
            request.params.process_id,
            request.query.wait ?? 0,
            request.query,
          ),
      }),
    },
    {
      id: 'list_processes',
      description: 'List the commands that are running, and those that finished lately.',
      like: 'process',
      route: route({
        method: 'GET',
        path: `${BASE}/execute`,
        needs: 'command.run',
        handle: (request) => processes.list(chatOf(request)),
      }),
    },
    {
      id: 'send_process_input',
      description:
        'Write to the standard input of a running command. Read its answer with get_process_status.',
      like: 'process',
      route: route({
        method: 'POST',
        path: `${BASE}/execute/:process_id/input`,
        needs: 'command.run',
        body: z.object({
          input: z.string().min(1).describe('Sent as it is. End a line with a real line break.'),
        }),
        handle: (request) => processes.write(chatOf(request), request.params.process_id, request.body.input),
      }),
    },
    {
      id: 'kill_process',
      description: 'End a command and all that it started.',
      like: 'process',
      route: route({
        method: 'DELETE',
        path: `${BASE}/execute/:process_id`,
        needs: 'command.run',
        handle: (request) => processes.kill(chatOf(request), request.params.process_id),
      }),
    },
  ];
}
