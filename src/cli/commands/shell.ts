import type { Command } from 'commander';
import { ApiError, type Client } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { Escapes } from '../escapes.ts';
import { reportFailure, show, table } from '../output.ts';

// As ssh does, to be told from the shell's own codes.
const BERTH_FAILED = 255;
const FAREWELL_MS = 500;
// What a full-screen program would have undone on its way out: mouse reports, marked pastes, its own screen
// (without moving the cursor), cursor keys, a hidden cursor and colours.
const RESET = '\x1b[?1000;1002;1003;1004;1006;2004l\x1b[?1047l\x1b[?1l\x1b>\x1b[?25h\x1b[0m\n';

export function addShellCommand(program: Command): void {
  program
    .command('shell')
    .description("open a terminal on a person's computer")
    .addOption(userOption())
    .option('-w, --workdir <folder>', 'the folder to start in (default: the home)')
    .option('-a, --attach <id>', 'go back to a terminal that is still open')
    .option('-l, --list', 'list the open terminals')
    .addHelpText(
      'after',
      `
At the start of a line, ~. leaves the terminal running and ~~ types one ~.
Exits with the shell's own code, or with ${BERTH_FAILED} if the terminal was refused or lost.`,
    )
    .action(async (options: { workdir?: string; attach?: string; list?: true }, command: Command) => {
      if (options.list) return list(command);
      try {
        if (!process.stdin.isTTY || !process.stdout.isTTY)
          throw new BerthError('invalid_input', 'berth shell needs a terminal. In a script, use berth exec.');
        const client = connectAsUser(command);
        const { id } = await (options.attach === undefined
          ? client.terminals.create({ ...windowSize(), workdir: options.workdir })
          : client.terminals.get(options.attach));
        process.exitCode = await converse(client, id, command.opts().user);
      } catch (error) {
        reportFailure(command, error);
        process.exitCode = BERTH_FAILED;
      }
    });
}

async function list(command: Command): Promise<void> {
  const listing = await connectAsUser(command).terminals.list();
  const rows = listing.terminals.map(({ id, created_at, attached }) => ({
    id,
    opened: created_at,
    state: attached ? 'attached' : 'detached',
  }));
  show(command, listing, table(rows, 'No terminal is open.'));
}

async function converse(client: Client, id: string, user: string | undefined): Promise<number> {
  const { stdin, stdout } = process;
  const { WebSocket } = await import('ws');
  /** `~.` is most needed when the connection has died, and ws would wait 30 s for an answer to its farewell. */
  class Impatient extends WebSocket {
    override close(code?: number, reason?: string | Buffer): void {
      super.close(code, reason);
      setTimeout(() => this.terminate(), FAREWELL_MS).unref();
    }
  }
  const terminal = client.terminals.attach(id, {
    WebSocket: Impatient,
    onData: (data) => new Promise((resolve) => stdout.write(data, resolve)),
  });
  const resize = (): void => terminal.resize(windowSize());
  const escapes = new Escapes();
  resize();
  stdout.on('resize', resize);
  stdin.setRawMode(true).on('end', terminal.detach);
  stdin.on('data', (typed: Buffer) => {
    const { keys, leave } = escapes.read(typed);
    terminal.write(keys);
    if (leave) terminal.detach();
  });

  const wayBack = `berth shell${user ? ` --user ${user}` : ''} --attach ${id}`;
  try {
    const code = await terminal.closed.finally(() => stdin.setRawMode(false).destroy());
    if (code !== null) return code;
    stdout.write(RESET);
    console.error(`berth: The shell runs on for a while. To go back: ${wayBack}`);
    return 0;
  } catch (error) {
    stdout.write(RESET);
    if (error instanceof ApiError && error.code === 'unreachable') error.message += ` Try: ${wayBack}`;
    throw error;
  }
}

/** A serial line reports no size. */
function windowSize(): { cols: number; rows: number } {
  return { cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}
