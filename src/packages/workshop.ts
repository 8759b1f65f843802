import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { shellWord } from '../core/shell.ts';
import { cancelled } from '../runtime/channel/call.ts';
import { Commands } from '../runtime/commands.ts';
import type { Computer } from '../runtime/computer.ts';
import { ProgramFailure, runProgram } from '../runtime/programs.ts';
import { type Ran, toolFailure } from './failures.ts';
import type { Operation } from './source.ts';
import { Transcript } from './transcript.ts';

const runtimeSchema = z.object({
  name: z.enum(['python', 'pip', 'node', 'npm', 'apt']),
  /** Null if the computer lacks it. */
  version: z.string().max(200).nullable(),
});
export type RuntimeVersion = z.output<typeof runtimeSchema>;

const QUESTION_SECONDS = 60;
// The system's programs first, whatever the user has installed; theirs still serve a package's build script.
const SYSTEM_FIRST = 'PATH=/usr/sbin:/usr/bin:$PATH';

/** One user's computer, as the package managers' place of work. */
export class Workshop {
  readonly #computer: () => Computer;

  constructor(computer: () => Computer) {
    this.#computer = computer;
  }

  /** Asks runtime-image/guest/inventory.py. */
  async ask<T>(args: string[], schema: z.ZodType<T>, { signal }: Operation): Promise<T> {
    const pieces: Buffer[] = [];
    const limits = { seconds: QUESTION_SECONDS, outputBytes: LIMITS.packageListBytes };
    try {
      const program = { script: 'inventory.py', args, input: [], signal, ...limits };
      for await (const piece of runProgram(this.#computer(), program)) pieces.push(piece);
    } catch (error) {
      if (signal.aborted) throw cancelled();
      if (!(error instanceof ProgramFailure)) throw error;
      throw new BerthError('package_failed', `The packages could not be listed: ${error.message}`);
    }
    return parseAnswer(Buffer.concat(pieces).toString(), schema);
  }

  runtimes(operation: Operation): Promise<RuntimeVersion[]> {
    return this.ask(['runtimes'], z.array(runtimeSchema).max(10), operation);
  }

  /** As `attempt`, but a failure becomes a coded error. */
  async run(words: string[], operation: Operation): Promise<Ran> {
    const ran = await this.attempt(words, operation);
    if (ran.exitCode !== 0) throw toolFailure(ran);
    return ran;
  }

  /** Once begun it goes on if the caller hangs up, since half an install is worse than a whole one. */
  async attempt(words: string[], { signal, progress }: Operation): Promise<Ran> {
    if (signal.aborted) throw cancelled();
    const transcript = new Transcript(progress);
    const report = await new Commands(this.#computer()).run(
      {
        command: `${SYSTEM_FIRST} exec ${words.map(shellWord).join(' ')}`,
        // Nothing there can be taken for a package or a project's settings.
        workdir: '/usr/lib/berth',
        stdin: '',
        timeout: LIMITS.packageSeconds,
      },
      { onStart() {}, onOutput: async (stream, piece) => transcript.add(stream, piece) },
    );
    return { exitCode: report.exit_code, outOfMemory: report.out_of_memory, ...transcript.end() };
  }
}

/** What comes from a container is untrusted. */
export function parseAnswer<T>(text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    const message = 'The list of packages could not be read. Ask pip, npm or apt in the shell.';
    throw new BerthError('package_failed', message, { cause });
  }
}
