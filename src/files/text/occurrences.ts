import type { Span } from './lines.ts';

const CR = 13;
const LF = 10;
/** Short enough for `indexOf` to stay linear, and with no line ending, which may be folded. */
const LEAD = /^[^\r\n]{0,16}/;

/**
 * Every place where `wanted` occurs, overlapping ones too. With `foldCrlf`, an LF in it also matches a CRLF.
 * Knuth-Morris-Pratt, because `indexOf` takes quadratic time on repetitive text and would hold up the daemon.
 */
export function* occurrences(text: string, wanted: string, foldCrlf: boolean): Generator<Span> {
  const { length } = wanted;
  const fallback = new Int32Array(length);
  const advance = (matched: number, code: number): number => {
    let kept = matched;
    while (kept > 0 && wanted.charCodeAt(kept) !== code) kept = fallback[kept - 1] ?? 0;
    return wanted.charCodeAt(kept) === code ? kept + 1 : 0;
  };
  for (let at = 1; at < length; at++) fallback[at] = advance(fallback[at - 1] ?? 0, wanted.charCodeAt(at));

  // Where each of the last `length` characters began, since a folded CRLF is two long.
  const starts = new Int32Array(length);
  const lead = LEAD.exec(wanted)?.[0];
  let slot = 0;
  let matched = 0;
  for (let at = 0; at < text.length; at++) {
    if (matched === 0 && lead) at = text.indexOf(lead, at);
    if (at < 0) return;
    starts[slot] = at;
    if (++slot === length) slot = 0;
    if (foldCrlf && text.charCodeAt(at) === CR && text.charCodeAt(at + 1) === LF) at++;
    matched = advance(matched, text.charCodeAt(at));
    if (matched === length) yield { start: starts[slot] ?? 0, end: at + 1 };
  }
}
