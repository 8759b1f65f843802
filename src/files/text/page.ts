import { byteCharset, type Charset, decode, unitBytes, wholeCharacters } from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { countBytes } from './count-bytes.ts';
import { finderOf, type TextFormat } from './format.ts';
import type { Reader } from './reader.ts';

export interface Position {
  line: number;
  /** How far into the line, for one that is longer than a page. */
  skipBytes: number;
}

export interface Range extends Position {
  endLine?: number;
}

export type PageLimits = Record<'pageLines' | 'pageBytes', number>;

export interface Page {
  content: string;
  charset: Charset;
  /** A limit, and not the range or the file, ended the page. */
  truncated: boolean;
  /** Where the rest begins, if there is any. */
  next?: Position;
  /** Known once the end has been seen. */
  totalLines?: number;
}

/** One page from the start of a stream, in one pass and in constant memory. */
export async function readPage(
  reader: Reader,
  format: TextFormat,
  range: Range,
  limits: PageLimits = LIMITS,
): Promise<Page> {
  const lineEnd = finderOf(format.newline, format.charset);
  await reader.peek(format.bomBytes);
  reader.skip(format.bomBytes);
  const passed = await skipLines(reader, lineEnd, range, format);
  if (range.skipBytes > 0) await skipWithinLine(reader, lineEnd, range, format.charset);

  const ahead = await reader.peek(limits.pageBytes + 1);
  if (ahead.length === 0) {
    const totalLines = passed + Number(range.skipBytes > 0);
    return { content: '', charset: format.charset, truncated: false, totalLines };
  }
  const window = ahead.subarray(0, limits.pageBytes);
  const asked = (range.endLine ?? Infinity) - range.line + 1;
  let lines = 0;
  let size = 0;
  while (lines < Math.min(asked, limits.pageLines) && size < window.length) {
    const end = lineEnd(window, size);
    if (end < 0 && ahead.length > window.length) break;
    size = end < 0 ? window.length : end;
    lines++;
  }
  if (lines === 0) size = wholeCharacters(window, format.charset);

  const bytes = window.subarray(0, size);
  const charset = format.undecided ? byteCharset(bytes) : format.charset;
  const content = decode(bytes, charset);
  if (size === ahead.length) return { content, charset, truncated: false, totalLines: passed + lines };
  const next = { line: range.line + lines, skipBytes: lines === 0 ? range.skipBytes + size : 0 };
  return { content, charset, truncated: lines < asked, next };
}

type Finder = ReturnType<typeof finderOf>;

/** Gives the number of lines that it passed, which is lower if the stream ends first. */
async function skipLines(reader: Reader, lineEnd: Finder, to: Position, format: TextFormat): Promise<number> {
  const [count, unit] = [to.line - 1, unitBytes(format.charset)];
  let passed = 0;
  let midLine = false;
  while (passed < count) {
    refuseIfTooFar(reader, (count - passed) * unit + to.skipBytes);
    const piece = await reader.peekSome(unit);
    if (piece.length === 0) return passed + Number(midLine);
    const all = unit === 1 ? countBytes(piece, format.newline.charCodeAt(0)) : Infinity;
    if (passed + all < count) {
      passed += all;
      midLine = lineEnd(piece, piece.length - 1) < 0;
      reader.skip(piece.length);
      continue;
    }
    let used = 0;
    for (let end = lineEnd(piece, 0); end >= 0 && passed < count; end = lineEnd(piece, used)) {
      used = end;
      passed++;
    }
    midLine = used < piece.length;
    reader.skip(passed < count ? piece.length : used);
  }
  return passed;
}

async function skipWithinLine(
  reader: Reader,
  lineEnd: Finder,
  at: Position,
  charset: Charset,
): Promise<void> {
  for (let left = at.skipBytes; left > 0; ) {
    refuseIfTooFar(reader, left);
    const piece = (await reader.peekSome(unitBytes(charset))).subarray(0, left);
    if (piece.length === 0 || left % unitBytes(charset) !== 0 || lineEnd(piece, 0) >= 0) {
      throw new BerthError(
        'invalid_input',
        `skip_bytes: line ${at.line} has no such place. Use the value that the page before gave, or leave it out.`,
      );
    }
    reader.skip(piece.length);
    left -= piece.length;
  }
}

/** `ahead` is the least that is still to be passed. */
function refuseIfTooFar({ position, size }: Reader, ahead: number): void {
  const { pagedFileBytes, pageOffsetBytes } = LIMITS;
  if (size !== undefined && size <= pagedFileBytes) return;
  // A stream of unknown length may yet end early.
  if (position + (size === undefined ? 0 : ahead) <= pageOffsetBytes) return;
  throw new BerthError(
    'too_large',
    `Of a file over ${pagedFileBytes / MIB} MiB, only the first ${pageOffsetBytes / MIB} MiB can be read by lines. Use tail or sed in the shell.`,
  );
}
