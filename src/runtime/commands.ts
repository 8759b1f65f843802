import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { HOME, normalise } from '../namespace/paths.ts';
import type { Bytes, CallOptions } from './channel/call.ts';
import type { Computer } from './computer.ts';
import { type ListedProcess, listingSchema, type Report, reportSchema } from './reports.ts';

export interface Command {
  command: string;
  workdir?: string;
  env?: Record<string, string>;
  /** The user's own, which seldom change: the guest starts its spare shell with them. `env` wins. */
  variables?: Record<string, string>;
  stdin?: string;
  timeout?: number;
}

/** Receives a command's bytes as they come, in place of the bounded text of its report. */
export interface LiveOutput {
  onStart(processId: string): void;
  onOutput: NonNullable<CallOptions['onOutput']>;
}

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGKILL'] as const;

/** Commands on one computer, for one caller. runtime-image/guest/commands.py is the other side. */
export class Commands {
  readonly #computer: Computer;
  readonly #signal: AbortSignal | undefined;

  /** When the signal aborts, a command in the foreground ends with all that it started. */
  constructor(computer: Computer, signal?: AbortSignal) {
    this.#computer = computer;
    this.#signal = signal;
  }

  async run(command: Command, live?: LiveOutput): Promise<Report> {
    const request = { op: 'run', ...fields(command), stream: Boolean(live) };
    // With no input given, a command must see its end at once, unless a live caller may still send some.
    if (!live) request.stdin ??= '';
    const report = await this.#computer.call(request, {
      signal: this.#signal,
      onSent: () => live?.onStart(request.id),
      onOutput: live?.onOutput,
    });
    return this.#read(report);
  }

  /** The report is whole, and `preview` gets the start of the output meanwhile. */
  async runPreviewed(command: Command, { onOutput }: LiveOutput): Promise<Report> {
    const request = {
      op: 'run',
      ...fields({ stdin: '', ...command }),
      stream: false,
      preview: LIMITS.previewBytes,
    };
    return this.#read(await this.#computer.call(request, { signal: this.#signal, onOutput }));
  }

  /** As `run`, but a command that takes longer than `patience` seconds is left running in the background. */
  async runOrLeave(command: Command, patience: number): Promise<{ id: string; report: Report }> {
    const request = {
      op: 'run',
      ...fields({ ...command, stdin: command.stdin ?? '' }),
      stream: false,
      patience,
    };
    return {
      id: request.id,
      report: this.#read(await this.#computer.call(request, { signal: this.#signal })),
    };
  }

  async start(command: Command): Promise<{ id: string; report: Report }> {
    const request = { op: 'start', ...fields(command) };
    const report = await this.#computer.call(request, { signal: this.#signal });
    return { id: request.id, report: this.#read(report) };
  }

  /** It wakes no computer, since nothing runs in one that sleeps. */
  async list(): Promise<ListedProcess[]> {
    const { asleep, link } = this.#computer;
    const live = asleep ? [] : listingSchema.parse(await this.#computer.call({ op: 'list' })).processes;
    const saved = link.savedResults.list();
    return [
      ...saved,
      ...live.filter(({ process_id: id }) => saved.every(({ process_id }) => process_id !== id)),
    ];
  }

  /** The status and the new output, once the command has exited or the time is up. */
  wait(id: string, timeout: number): Promise<Report> {
    return this.#report({ op: 'wait', id, timeout });
  }

  kill(id: string): Promise<Report> {
    return this.#report({ op: 'kill', id });
  }

  async write(id: string, input: Bytes, options: { close: boolean; timeout: number | null }): Promise<void> {
    await this.#computer.call({ op: 'write', id, ...options }, { input, signal: this.#signal });
  }

  async signal(id: string, name: (typeof SIGNALS)[number]): Promise<void> {
    await this.#computer.call({ op: 'signal', id, name });
  }

  /** The computer holds the news of a restore or a runaway, since this report may be for Berth's eyes alone. */
  #read(reply: unknown): Report {
    const report = reportSchema.parse(reply);
    this.#computer.noteReport(report);
    return report;
  }

  async #report(request: { op: string; id: string; timeout?: number }): Promise<Report> {
    const { savedResults } = this.#computer.link;
    const earlier = savedResults.take(request.id);
    if (earlier) return earlier;
    try {
      return this.#read(await this.#computer.call(request, { signal: this.#signal }));
    } catch (error) {
      // The call may have waited for the very recreate that saved it.
      const saved = savedResults.take(request.id);
      if (saved) return saved;
      throw error;
    }
  }
}

function fields({ command, workdir = HOME, env = {}, variables, stdin, timeout }: Command) {
  return {
    id: newId(8),
    command,
    workdir: normalise(workdir),
    env,
    variables,
    stdin: stdin ?? null,
    timeout: timeout ?? null,
  };
}
