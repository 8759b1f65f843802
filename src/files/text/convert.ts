import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { quoted } from '../../namespace/paths.ts';
import type { Computer } from '../../runtime/computer.ts';
import { ProgramFailure, runProgram } from '../../runtime/programs.ts';
import type { OpenFile } from '../backend.ts';
import type { Kind } from './kinds.ts';

interface Source {
  path: string;
  kind: Exclude<Kind, { is: 'text' }>;
  opened: OpenFile;
}

/**
 * A document as UTF-8 text, or an image as a small JPEG. runtime-image/guest/convert.py does the work.
 * It is sent the bytes and not the path, so it needs no mount and no permission of its own.
 */
export async function* convert(
  computer: Computer,
  { path, kind, opened }: Source,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const subject = `${quoted(path)} is ${kind.name}`;
  if (opened.stat.size > LIMITS.convertedBytes) {
    const limit = `${LIMITS.convertedBytes / MIB} MiB`;
    throw new BerthError('too_large', `${subject} of over ${limit}. Split or convert it in the shell.`);
  }
  try {
    yield* runProgram(computer, {
      script: 'convert.py',
      args: [kind.is === 'image' ? kind.mimeType : kind.is],
      input: opened.read(0, opened.stat.size),
      seconds: LIMITS.convertSeconds,
      outputBytes: kind.is === 'image' ? LIMITS.imageBytes : LIMITS.convertedBytes,
      signal,
    });
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    throw error.reason === 'refused'
      ? new BerthError('invalid_input', `${subject}, but ${error.message}`)
      : new BerthError('too_large', `${subject}, but ${error.message} Split or convert it in the shell.`);
  }
}
