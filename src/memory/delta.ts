import { diffArrays } from 'diff';

/** Replace `length` characters at `at` with `text`. */
export type Splice = [at: number, length: number, text: string];

/** Splices in order, none overlapping, each placed in the text before any is applied. */
export type Delta = Splice[];

/** Past either, the whole stretch from the first difference to the last is one splice: larger, but as right. */
const EFFORT = { maxEditLength: 1000, timeout: 200 };
const MOST_PIECES = 500;

/** What turns `from` into `to`. Its size follows what differs, not the size of the texts. */
export function deltaBetween(from: string, to: string): Delta {
  if (from.startsWith(to)) return from === to ? [] : [[to.length, from.length - to.length, '']];
  return coarseDelta(from, to).map(([at, length, text]) => {
    const [head, tail] = commonEnds(from.slice(at, at + length), text);
    return [at + head, length - head - tail, text.slice(head, text.length - tail)];
  });
}

export function applyDelta(from: string, delta: Delta): string {
  let result = '';
  let copied = 0;
  for (const [at, length, text] of delta) {
    result += from.slice(copied, at) + text;
    copied = at + length;
  }
  return result + from.slice(copied);
}

/** One after another. The text is held in pieces, or each delta of a long history would copy all of it. */
export function applyDeltas(from: string, deltas: Iterable<Delta>): string {
  let pieces = [from];
  for (const delta of deltas) {
    // From the end, so that the places of the others hold.
    for (const [at, length, text] of delta.toReversed()) {
      const first = cutAt(pieces, at);
      pieces.splice(first, cutAt(pieces, at + length) - first, text);
      if (pieces.length > MOST_PIECES) pieces = [pieces.join('')];
    }
  }
  return pieces.join('');
}

/** Makes a piece begin at this place, and gives its index. */
function cutAt(pieces: string[], place: number): number {
  let left = place;
  let index = 0;
  for (const piece of pieces) {
    if (left === 0) break;
    if (left < piece.length) {
      pieces.splice(index, 1, piece.slice(0, left), piece.slice(left));
      return index + 1;
    }
    left -= piece.length;
    index++;
  }
  return index;
}

/**
 * Takes the change from `before` to `after` out of `current`, and keeps what was done since. Undefined if both
 * touched one line or sentence: merging inside it could make a word or a number that nobody wrote.
 */
export function revert(before: string, after: string, current: string): string | undefined {
  if (current === after) return before;
  const merged = [...coarseDelta(after, before), ...coarseDelta(after, current)].sort(
    (a, b) => a[0] - b[0] || a[1] - b[1],
  );
  const collides = merged.some(([at, , text], index) => {
    const previous = merged[index - 1];
    if (!previous) return false;
    const wasPutBack = at === previous[0] && previous[1] === 0 && text.includes(previous[2]);
    return at < previous[0] + previous[1] || wasPutBack;
  });
  return collides ? undefined : applyDelta(after, merged);
}

/** A delta whose splices are whole lines or sentences. */
function coarseDelta(from: string, to: string): Delta {
  const [old, fresh] = [piecesOf(from), piecesOf(to)];
  const [head, tail] = commonEnds(old, fresh);
  const removed = old.slice(head, old.length - tail);
  const added = fresh.slice(head, fresh.length - tail);
  if (removed.length + added.length === 0) return [];

  let at = old.slice(0, head).join('').length;
  const parts = removed.length > 0 && added.length > 0 ? diffArrays(removed, added, EFFORT) : undefined;
  if (!parts) return [[at, removed.join('').length, added.join('')]];

  const delta: Delta = [];
  let open: Splice | undefined;
  for (const part of parts) {
    const text = part.value.join('');
    if (part.added || part.removed) {
      if (!open) {
        open = [at, 0, ''];
        delta.push(open);
      }
      if (part.added) open[2] += text;
      else open[1] += text.length;
    } else open = undefined;
    if (!part.added) at += text.length;
  }
  return delta;
}

/** A line break is a piece of its own, so that adding a line does not count as changing the one above. */
function piecesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n|[.,] |。)|(?=\r\n|(?<!\r)\n)/);
}

/** How many items are the same at the start, and then at the end. */
function commonEnds(a: ArrayLike<string>, b: ArrayLike<string>): [head: number, tail: number] {
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}
