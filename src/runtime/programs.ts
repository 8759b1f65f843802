import { PassThrough } from 'node:stream';
import { BerthError, hasCode } from '../core/errors.ts';
import { shellWord } from '../core/shell.ts';
import { formatSize } from '../core/sizes.ts';
import type { Bytes } from './channel/call.ts';
import { Commands, type LiveOutput } from './commands.ts';
import type { Computer } from './computer.ts';
import type { Report } from './reports.ts';
import { GUEST_TARGET, PYTHON } from './spec.ts';

export interface Program {
  /** In runtime-image/guest. program.py there is the other side. */
  script: string;
  args: string[];
  input: Bytes;
  seconds: number;
  outputBytes: number;
  signal: AbortSignal;
}

/** The message is a clause, for the caller to put after what it was working on. */
export class ProgramFailure extends Error {
  readonly reason: 'refused' | 'exhausted';

  constructor(reason: ProgramFailure['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
}

const REFUSED = 3;
const COMPLAINT_BYTES = 2000;

/**
 * Runs one of Berth's own scripts as a command of the user's, so that it has their rights and their limits.
 * Yields its output; leaving the loop ends it. A failure is thrown after all that came before it.
 */
export async function* runProgram(computer: Computer, program: Program): AsyncGenerator<Buffer> {
  const ending = new AbortController();
  const end = (): void => ending.abort(program.signal.reason);
  program.signal.throwIfAborted();
  program.signal.addEventListener('abort', end);

  const commands = new Commands(computer, ending.signal);
  const output = new PassThrough();
  let complaint = Buffer.alloc(0);
  const live: LiveOutput = {
    onStart(id) {
      commands.write(id, program.input, { close: true, timeout: null }).catch((error: unknown) => {
        // With these the script has stopped reading, and its exit says why.
        if (!hasCode(error, 'conflict', 'not_found')) ending.abort(error);
      });
    },
    async onOutput(stream, piece) {
      if (stream === 'stderr') complaint = Buffer.concat([complaint, piece]).subarray(-COMPLAINT_BYTES);
      else await new Promise((resolve) => output.write(piece, resolve));
    },
  };
  const words = [...PYTHON, `${GUEST_TARGET}/${program.script}`, ...program.args];
  const command = `exec ${words.map(shellWord).join(' ')}`;
  const running = commands.run({ command, timeout: program.seconds }, live).finally(() => output.end());
  // It is awaited below, unless the reader leaves first.
  running.catch(() => undefined);

  try {
    let size = 0;
    for await (const piece of output as AsyncIterable<Buffer>) {
      size += piece.length;
      if (size > program.outputBytes)
        throw new ProgramFailure(
          'exhausted',
          `it gave more than ${formatSize(program.outputBytes)} of output.`,
        );
      yield piece;
    }
    ending.signal.throwIfAborted();
    check(await running, complaint.toString().trim(), program);
  } finally {
    program.signal.removeEventListener('abort', end);
    ending.abort();
  }
}

function check(report: Report, complaint: string, { script, seconds }: Program): void {
  if (report.exit_code === 0) return;
  if (report.timed_out) throw new ProgramFailure('exhausted', `it took more than ${seconds} seconds.`);
  if (report.out_of_memory) throw new ProgramFailure('exhausted', 'the computer ran out of memory.');
  if (report.exit_code === REFUSED) throw new ProgramFailure('refused', complaint);
  throw new BerthError(
    'internal',
    `${script} failed in the container. Use the shell, or recreate the computer.`,
    {
      cause: new Error(`Exit code ${report.exit_code}: ${complaint}`),
    },
  );
}
