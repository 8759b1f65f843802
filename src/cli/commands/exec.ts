import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { constants } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import { ApiError, type Client, type ToolInput } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { shellWord } from '../../core/shell.ts';
import type { CommandData } from '../../tools/command-result.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { reportFailure, show, wantsJson } from '../output.ts';

type Request = ToolInput<'execute_cmd'>;

// The codes that timeout(1) uses for the same two cases.
const TIMED_OUT = 124;
const BERTH_FAILED = 125;
const INTERRUPTS_TO_GIVE_UP = 3;
const PATIENCE_MS = 3000;

export function addExecCommand(program: Command): void {
  program
    .command('exec')
    .description("run a command on a person's computer")
    .argument('<command...>', 'one bash command line, or a program and its arguments')
    .addOption(userOption())
    .option('-w, --workdir <folder>', 'the folder to start in (default: the home)')
    .option('-e, --env <NAME=value>', 'set a variable; may be repeated', addVariable)
    .option('-t, --timeout <seconds>', 'end the command after this long', seconds)
    .option('--sandbox <settings>', 'run it in a sealed sandbox: on, or settings such as workspace=ro')
    .option('-n, --no-stdin', 'leave standard input unread')
    .addHelpText(
      'after',
      `
Examples:
  berth exec --user alice python3 -c 'print(6 * 7)'
  berth exec --user alice 'ls -l | wc -l'
  tar c photos | berth exec --user alice tar x

Options go before the command: all that follows its first word is its own.
Exits with the command's own code; with ${TIMED_OUT} after a timeout, and ${BERTH_FAILED} if Berth could not run it.
With --json it prints the reply of execute_cmd instead of streaming.`,
    )
    .action(async (words: string[], options, command: Command) => {
      const request: Request = {
        command: words.length === 1 ? words.join('') : words.map(shellWord).join(' '),
        workdir: options.workdir,
        env: options.env,
        timeout: options.timeout,
        stdin: options.stdin ? undefined : '',
      };
      try {
        const client = connectAsUser(command);
        const result = await (wantsJson(command)
          ? runForJson(command, client, request)
          : runLive(client, request));
        process.exitCode = result.exit_code ?? TIMED_OUT;
      } catch (error) {
        reportFailure(command, error);
        process.exitCode = BERTH_FAILED;
      }
    });
}

async function runForJson(command: Command, client: Client, request: Request): Promise<CommandData> {
  const input =
    request.stdin === undefined && !process.stdin.isTTY ? await buffer(process.stdin) : Buffer.of();
  if (!isUtf8(input))
    throw new BerthError(
      'invalid_input',
      'With --json the input must be UTF-8 text. Leave it out to send bytes.',
    );
  const reply = await client.tools.call('execute_cmd', { ...request, stdin: input.toString() });
  show(command, reply, reply.text);
  return reply.data;
}

async function runLive(client: Client, request: Request): Promise<CommandData> {
  const finished = new AbortController();
  const slow = setTimeout(() => client.ready().catch(tellOfBuild), PATIENCE_MS);
  try {
    for await (const event of client.exec.stream(request, { signal: finished.signal })) {
      clearTimeout(slow);
      if (event.type === 'start') {
        passSignals(client, event.process_id);
        if (request.stdin !== undefined) continue;
        passInput(client, event.process_id, finished.signal).catch((error: unknown) => {
          if (!stoppedReading(error)) finished.abort(error);
        });
      } else if (event.type === 'exit') {
        const { notices, timed_out } = event.result;
        for (const notice of [...(timed_out ? ['The command timed out.'] : []), ...notices]) {
          console.error(`berth: ${notice}`);
        }
        return event.result;
      } else if (!process[event.type].write(event.data)) {
        await once(process[event.type], 'drain');
      }
    }
    throw new Error('The command gave no result.');
  } finally {
    clearTimeout(slow);
    finished.abort();
    if (request.stdin === undefined) process.stdin.destroy();
  }
}

async function passInput(client: Client, id: string, signal: AbortSignal): Promise<void> {
  for await (const data of process.stdin) await client.exec.write(id, data, { signal });
  await client.exec.write(id, new Uint8Array(), { close: true, signal });
}

/** A command may close its input, or end, before it has read all of it. */
function stoppedReading(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  return error.code === 'conflict' || (error.code === 'not_found' && !error.details?.username);
}

function tellOfBuild(error: unknown): void {
  if (error instanceof ApiError && error.code === 'image_unavailable') {
    console.error(`berth: ${error.message} The command waits for it.`);
  }
}

/** The keyboard's signals are passed on. Any other ends this process, and so the command. */
function passSignals(client: Client, id: string): void {
  let received = 0;
  for (const name of ['SIGINT', 'SIGQUIT'] as const) {
    process.on(name, () => {
      // Hanging up ends even a command that ignores the signal.
      if (++received === INTERRUPTS_TO_GIVE_UP) process.exit(128 + constants.signals[name]);
      client.exec.signal(id, name).catch(() => {});
    });
  }
}

function addVariable(assignment: string, env: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Expected NAME=value.');
  return { ...env, [name]: value };
}

function seconds(value: string): number {
  if (!(Number(value) > 0)) throw new InvalidArgumentError('Expected a number of seconds.');
  return Number(value);
}
