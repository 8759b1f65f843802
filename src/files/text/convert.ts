import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { quoted } from '../../namespace/paths.ts';
import type { Computer } from '../../runtime/computer.ts';
import { type Program, ProgramFailure, runProgram } from '../../runtime/programs.ts';
import type { OpenFile } from '../backend.ts';
import type { Kind } from './kinds.ts';

export interface Source {
  path: string;
  kind: Exclude<Kind, { is: 'text' }>;
  opened: OpenFile;
}

/** A document as UTF-8 text, or an image as a small JPEG. runtime-image/guest/convert.py does the work. */
export function convert(computer: Computer, source: Source, signal: AbortSignal): AsyncGenerator<Buffer> {
  const { kind } = source;
  return runOn(computer, source, {
    script: 'convert.py',
    args: [kind.is === 'image' ? kind.mimeType : kind.is],
    outputBytes: kind.is === 'image' ? LIMITS.imageBytes : LIMITS.convertedBytes,
    signal,
  });
}

/** The script is sent the bytes and not the path, so it needs no mount and no permission of its own. */
export async function* runOn(
  computer: Computer,
  { path, kind, opened }: Source,
  program: Omit<Program, 'input' | 'seconds'>,
): AsyncGenerator<Buffer> {
  const subject = `${quoted(path)} is ${kind.name}`;
  if (opened.stat.size > LIMITS.convertedBytes) {
    const limit = `${LIMITS.convertedBytes / MIB} MiB`;
    throw new BerthError('too_large', `${subject} of over ${limit}. Split or convert it in the shell.`);
  }
  try {
    const input = opened.read(0, opened.stat.size);
    yield* runProgram(computer, { ...program, input, seconds: LIMITS.convertSeconds });
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    throw error.reason === 'refused'
      ? new BerthError('invalid_input', `${subject}, but ${error.message}`)
      : new BerthError('too_large', `${subject}, but ${error.message} Split or convert it in the shell.`);
  }
}
