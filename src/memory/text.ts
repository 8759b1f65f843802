import { decode, detectEncoding } from '../core/encoding.ts';
import { LIMITS } from '../core/limits.ts';
import { Refusal } from './refusal.ts';

/** A note of the largest size, saved as UTF-16 with a byte order mark. */
export const MOST_ENCODED_BYTES = 2 * LIMITS.noteBytes + 2;

/** The text of a file however it was saved, without its byte order mark. Line endings stay as they are. */
export function noteText(bytes: Buffer): string {
  const isWhole = bytes.length <= MOST_ENCODED_BYTES;
  const start = bytes.subarray(0, MOST_ENCODED_BYTES);
  const encoding = detectEncoding(start, isWhole);
  if (!encoding) throw new Refusal('notText');
  const text = decode(start.subarray(encoding.bomBytes), encoding.charset);
  // Any bytes pass for Windows-1252 or UTF-16, so there a control character gives a binary file away.
  const isBinary = encoding.charset === 'utf-8' ? text.includes('\0') : hasControls(text);
  if (isBinary) throw new Refusal('notText');
  if (!isWhole) throw new Refusal('longNote');
  // Half a surrogate pair would come back from SQLite as something else, and the history would no longer fit.
  return text.replace(/\p{Surrogate}/gu, '\ufffd');
}

/** Leaves out white space, a terminal's escape and the end-of-file mark of DOS. */
function hasControls(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  return /[\0-\x08\x0e-\x19\x1c-\x1f]/.test(text);
}
