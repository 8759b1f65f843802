import { text } from 'node:stream/consumers';
import type { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { MIB } from '../core/limits.ts';
import type { Computer } from '../runtime/computer.ts';
import { type Program, ProgramFailure, runProgram } from '../runtime/programs.ts';

/** Runs a guest script that answers in JSON. `failure` begins the sentence that the script's refusal ends. */
export async function askScript<Answer>(
  computer: Computer,
  program: Omit<Program, 'outputBytes'>,
  { answer, failure }: { answer: z.ZodType<Answer>; failure: string },
): Promise<Answer> {
  try {
    return answer.parse(JSON.parse(await text(runProgram(computer, { ...program, outputBytes: 4 * MIB }))));
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    throw new BerthError(
      error.reason === 'refused' ? 'invalid_input' : 'too_large',
      `${failure}: ${error.message}`,
    );
  }
}
