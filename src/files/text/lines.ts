import type { TextFormat } from './format.ts';

type Newline = TextFormat['newline'];

/** Each line without its ending. */
export function* linesOf(text: string, newline: Newline = '\n'): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf(newline, start);
    const end = found < 0 ? text.length : found;
    yield text.slice(start, end > start && text[end - 1] === '\r' ? end - 1 : end);
    start = end + 1;
  }
}

export function numbered(text: string, firstLine: number, newline?: Newline): string {
  const rows: string[] = [];
  for (const line of linesOf(text, newline)) rows.push(`${firstLine + rows.length}\t${line}`);
  return rows.join('\n');
}

export function countBreaks(text: string, newline: Newline): number {
  let count = 0;
  for (let at = text.indexOf(newline); at >= 0; at = text.indexOf(newline, at + 1)) count++;
  return count;
}

export interface Span {
  start: number;
  end: number;
}

const REACH = 500;

/** A span widened to whole lines and `more` on each side. In a very long line it stops part of the way. */
export function widen(text: string, { start, end }: Span, more: number, newline: Newline): Span {
  const from = Math.max(0, start - REACH);
  const before = text.slice(from, start).split(newline);
  if (from > 0 && before.length > 1) before.shift();
  const to = Math.min(text.length, end + REACH);
  const after = text.slice(end, to).split(newline);
  const endsLine = end > start && text[end - 1] === newline;
  const kept = after.slice(0, Math.min(more + Number(!endsLine), after.length - Number(to < text.length)));
  const reached =
    after.length === 1 && !endsLine ? to : end + kept.join(newline).length + Math.sign(kept.length);
  return { start: start - before.slice(-more - 1).join(newline).length, end: Math.min(text.length, reached) };
}

/** At most `length` characters from around a place, with a mark where some are left out. */
export function clip(text: string, length: number, around = 0): string {
  if (text.length <= length) return text;
  const start = Math.max(0, Math.min(around - (length >> 2), text.length - length));
  const part = text.slice(start, start + length).replace(/\p{Surrogate}/gu, '');
  return `${start > 0 ? '…' : ''}${part}${start + length < text.length ? '…' : ''}`;
}
