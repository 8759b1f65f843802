import type { Span } from './lines.ts';

const BUCKETS = 1 << 16;
const LEAST_LIKENESS = 0.4;

/**
 * The places most like `wanted`, the best first, whatever their spacing and case. A window slides over the text
 * and counts the runs of three characters that it shares with `wanted`, which takes one pass.
 */
export function similarSpans(text: string, wanted: string, most: number): Span[] {
  const lacking = new Int32Array(BUCKETS);
  let size = 0;
  eachTrigram(wanted, (gram) => {
    lacking[gram] = (lacking[gram] ?? 0) + 1;
    size++;
  });
  if (size === 0) return [];

  const grams = new Int32Array(size).fill(-1);
  const starts = new Int32Array(size);
  let best: (Span & { shared: number })[] = [];
  let least = Math.ceil(size * LEAST_LIKENESS);
  let shared = 0;
  let slot = 0;
  eachTrigram(text, (gram, start, end) => {
    const leaving = grams[slot] ?? -1;
    if (leaving >= 0) {
      lacking[leaving] = (lacking[leaving] ?? 0) + 1;
      if ((lacking[leaving] ?? 0) > 0) shared--;
    }
    if ((lacking[gram] ?? 0) > 0) shared++;
    lacking[gram] = (lacking[gram] ?? 0) - 1;
    grams[slot] = gram;
    starts[slot] = start;
    if (++slot === size) slot = 0;
    if (shared < least) return;

    const span = { start: starts[slot] ?? 0, end, shared };
    if (best.some((other) => other.end > span.start && other.shared >= shared)) return;
    best = [...best.filter((other) => other.end <= span.start), span]
      .sort((a, b) => b.shared - a.shared)
      .slice(0, most);
    if (best.length === most) least = Math.max(least, (best.at(-1)?.shared ?? 0) + 1);
  });
  return best;
}

function eachTrigram(text: string, visit: (gram: number, start: number, end: number) => void): void {
  let [first, second, firstAt, secondAt] = [0, 0, -1, -1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32 || code === 0xa0) continue;
    const third = code >= 65 && code <= 90 ? code + 32 : code;
    if (firstAt >= 0) visit((first * 1369 + second * 37 + third) & (BUCKETS - 1), firstAt, at + 1);
    first = second;
    firstAt = secondAt;
    second = third;
    secondAt = at;
  }
}
