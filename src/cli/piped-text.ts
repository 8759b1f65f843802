import type { Readable } from 'node:stream';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

/**
 * All of a pipe, as text. With `patienceMs`, gives undefined if it has neither begun nor ended by then: a script
 * often inherits a pipe that nobody will write to or close.
 */
export async function pipedText(input: Readable, patienceMs?: number): Promise<string | undefined> {
  const silence = new Error('Nothing came.');
  const timer = patienceMs === undefined ? undefined : setTimeout(() => input.destroy(silence), patienceMs);
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of input) {
      clearTimeout(timer);
      pieces.push(piece);
      size += piece.length;
      if (size > LIMITS.pipedMessageBytes) {
        const most = `${LIMITS.pipedMessageBytes / 1024} KiB`;
        throw new BerthError('too_large', `Standard input has over ${most}. Attach it with --file instead.`);
      }
    }
  } catch (error) {
    if (error === silence) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
  if (size === 0) return '';
  const { decodeFile } = await import('../core/encoding.ts');
  const text = decodeFile(Buffer.concat(pieces));
  if (text === undefined)
    throw new BerthError('invalid_input', 'Standard input is not text. Attach it with --file instead.');
  // Not its first line's indent, which a table or a diff needs.
  return text.replace(/^[\r\n]+/, '').trimEnd();
}
