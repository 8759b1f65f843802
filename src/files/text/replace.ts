import { encode, unencodable, unitBytes } from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { type Change, diffOf } from './diff.ts';
import { withLocalEndings } from './endings.ts';
import { encodeArgument, type TextFormat } from './format.ts';
import type { Span } from './lines.ts';
import { ambiguous, noMatch } from './mismatch.ts';
import { occurrences } from './occurrences.ts';
import { fromUnits, readable, toUnits } from './units.ts';

export interface Edit {
  old: string;
  new: string;
  all: boolean;
  /** Only a match that lies within these lines counts. */
  lines?: { first: number; last: number };
}

export interface Replaced {
  bytes: Uint8Array;
  count: number;
  diff: string;
  diffTruncated: boolean;
}

/** Each edit works on what the last one left. What is told of the result is about the last. */
export function replaceInTurn(bytes: Uint8Array, format: TextFormat, edits: Edit[]): Replaced {
  let result: Replaced = { bytes, count: 0, diff: '', diffTruncated: false };
  for (const edit of edits) {
    const { buffer, byteOffset, length } = result.bytes;
    result = replace(Buffer.from(buffer, byteOffset, length), format, edit);
  }
  return result;
}

/** A file's bytes with `old` replaced. Every byte outside the matches stays as it was. */
export function replace(bytes: Buffer, format: TextFormat, edit: Edit): Replaced {
  const { charset, bomBytes } = format;
  const text = toUnits(bytes.subarray(bomBytes), charset);
  const match = firstMatch(text, edit, format);
  if (!match) throw noMatch(readable(text, charset), edit, format);
  if (match.spans.length > 1 && !edit.all) throw ambiguous(text, match.spans, format);
  if (match.spans.length > LIMITS.replacements)
    throw tooLarge(`more than ${LIMITS.replacements} replacements`);

  const replacement = toUnits(encodeArgument('new', match.replacement, charset), charset);
  const growth = (replacement.length - match.wanted.length) * match.spans.length * unitBytes(charset);
  if (bytes.length + growth > LIMITS.wholeTextBytes)
    throw tooLarge(`a file of over ${LIMITS.wholeTextBytes / MIB} MiB`);

  const textFor = match.exact ? () => replacement : withLocalEndings(text, match.wanted, replacement);
  const changes = match.spans.map(
    (span): Change => ({ start: span.start, end: span.end, text: textFor(span) }),
  );
  let edited = '';
  let passed = 0;
  for (const change of changes) {
    edited += text.slice(passed, change.start) + change.text;
    passed = change.end;
  }
  // All that follows the last match is copied as bytes, which keeps the odd last byte of damaged UTF-16.
  const rest = bytes.subarray(bomBytes + passed * unitBytes(charset));
  return {
    bytes: Buffer.concat([bytes.subarray(0, bomBytes), fromUnits(edited, charset), rest]),
    count: changes.length,
    ...diffOf(text, changes, format),
  };
}

/** Accents are tried in their other form too, since nobody can see how a file stores them. */
function firstMatch(text: string, edit: Edit, format: TextFormat) {
  const others = ['NFC', 'NFD']
    .filter((form) => edit.old.normalize(form) !== edit.old)
    .map((form) => ({ ...edit, old: edit.old.normalize(form), new: edit.new.normalize(form) }));
  const from = afterLines(text, (edit.lines?.first ?? 1) - 1, format);
  const region = text.slice(from, afterLines(text, edit.lines?.last ?? Infinity, format));
  for (const { old, replacement, exact } of [edit, ...others].flatMap((each) => readingsOf(each, format))) {
    if (unencodable(old, format.charset) !== undefined) continue;
    const wanted = toUnits(encode(old, format.charset), format.charset);
    const spans = find(region, wanted, exact, edit.all).map(({ start, end }) => ({
      start: from + start,
      end: from + end,
    }));
    if (spans.length > 0) return { wanted, replacement, exact, spans };
  }
  return undefined;
}

function afterLines(text: string, count: number, { newline }: TextFormat): number {
  if (count >= text.length) return text.length;
  let offset = 0;
  for (let passed = 0; passed < count && offset < text.length; passed++)
    offset = text.indexOf(newline, offset) + 1 || text.length;
  return offset;
}

/** What the caller may mean, the likeliest first. Only a CR in `old` shows that they care about endings. */
function readingsOf(edit: Edit, format: TextFormat): { old: string; replacement: string; exact: boolean }[] {
  // The file's own mark stays where it is, and must not be doubled.
  const unmarked = (text: string): string => (format.bomBytes > 0 ? text.replace(/^\ufeff(?=.)/s, '') : text);
  const [old, replacement] = [unmarked(edit.old), unmarked(edit.new)];
  const literal = { old, replacement, exact: true };
  const ended = (ending: string) => ({
    old: old.replace(/\r?\n/g, ending),
    replacement: replacement.replace(/\r?\n/g, ending),
    exact: ending === '\r',
  });
  if (old.includes('\r')) return [literal, ended(format.newline)];
  return [format.newline === '\r' ? ended('\r') : { ...literal, exact: false }];
}

/** Overlapping matches make an edit ambiguous, but cannot all be replaced. */
function find(text: string, wanted: string, exact: boolean, apart: boolean): Span[] {
  const spans: Span[] = [];
  if (wanted.length > text.length) return spans;
  for (const span of occurrences(text, wanted, !exact)) {
    if (apart && span.start < (spans.at(-1)?.end ?? 0)) continue;
    if (spans.push(span) > LIMITS.replacements) break;
  }
  return spans;
}

function tooLarge(what: string): BerthError {
  return new BerthError('too_large', `This edit would make ${what}. Use sed or a script in the shell.`);
}
