import { isAscii } from 'node:buffer';
import {
  type Charset,
  detectEncoding,
  type Encoding,
  encode,
  unencodable,
  unitBytes,
} from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';
import { KIB } from '../../core/limits.ts';

/** How much of a file's start decides its format. */
export const HEAD_BYTES = 64 * KIB;

export interface TextFormat extends Encoding {
  /** The start is plain ASCII, so a later part may yet turn out to be Windows-1252. */
  undecided: boolean;
  /** What ends a line. A lone CR does only in a file with no LF, as older Mac programs save. */
  newline: '\n' | '\r';
}

/** Undefined for a binary file. */
export function formatOf(start: Buffer, isWholeFile: boolean): TextFormat | undefined {
  const encoding = detectEncoding(start, isWholeFile);
  if (!encoding) return undefined;
  const head = start.subarray(0, HEAD_BYTES);
  const has = (character: string, within: Buffer): boolean =>
    finderOf(character, encoding.charset)(within, 0) >= 0;
  // A CR at the very end of the head may be the first half of a CRLF.
  const onlyCr = !has('\n', head) && has('\r', head.subarray(0, HEAD_BYTES - 2));
  return {
    charset: encoding.charset,
    bomBytes: encoding.bomBytes,
    undecided: encoding.charset === 'utf-8' && !isWholeFile && isAscii(start),
    newline: onlyCr ? '\r' : '\n',
  };
}

/** Finds the next place where an ASCII character ends in encoded text, or -1. */
export function finderOf(character: string, charset: Charset): (bytes: Buffer, from: number) => number {
  const code = character.charCodeAt(0);
  const width = unitBytes(charset);
  const low = charset === 'utf-16be' ? 1 : 0;
  return (bytes, from) => {
    for (let at = bytes.indexOf(code, from); at >= 0; at = bytes.indexOf(code, at + 1)) {
      if (width === 1) return at + 1;
      // In UTF-16 the same byte is also half of many other characters.
      if (at % 2 === low && bytes[at ^ 1] === 0) return at - low + 2;
    }
    return -1;
  };
}

/** A tool's argument in a file's charset. Refuses what would be stored as something else. */
export function encodeArgument(name: string, text: string, charset: Charset): Buffer {
  const lacking = unencodable(text, charset);
  if (lacking === undefined) return encode(text, charset);
  const problem =
    charset === 'windows-1252'
      ? 'which a file in Windows-1252 cannot store. Use another character, or first convert the file in the ' +
        'shell with iconv -f cp1252 -t utf-8.'
      : 'which is half of a character. Send the whole one.';
  throw new BerthError('invalid_input', `${name} holds ${JSON.stringify(lacking)}, ${problem}`);
}
