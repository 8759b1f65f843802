import { fold, isAscii } from './words.ts';

const LENGTH = 200;
const LEAD = 50;
/** How far an edge moves to reach a space. */
const SLACK = 20;

/** One line of a note as it was written, from where most of the words are. `places` are each word's, once folded. */
export function snippetOf(text: string, places: number[][]): string {
  if (text.length <= LENGTH) return oneLine(text);
  const from = Math.max(0, Math.min(unfolded(text, densest(places)) - LEAD, text.length - LENGTH));
  const start = from === 0 ? 0 : edge(text, from);
  const end = from + LENGTH >= text.length ? text.length : edge(text, from + LENGTH);
  return `${start > 0 ? '…' : ''}${oneLine(text.slice(start, end))}${end < text.length ? '…' : ''}`;
}

/** Where the first stretch with the most different words begins. */
function densest(places: number[][]): number {
  const all = places.flatMap((each, word) => each.map((at) => ({ at, word }))).sort((a, b) => a.at - b.at);
  const lastSeen = places.map(() => -Infinity);
  let best = { at: 0, words: 0 };
  for (const { at, word } of all) {
    lastSeen[word] = at;
    const near = lastSeen.filter((seen) => at - seen < LENGTH - LEAD - SLACK);
    if (near.length > best.words) best = { at: Math.min(...near), words: near.length };
  }
  return best.at;
}

/** Folding changes lengths, so a place is traced back by folding up to it in ever shorter steps. */
function unfolded(text: string, place: number): number {
  if (isAscii(text)) return place;
  let [at, passed] = [0, 0];
  for (let step = 4096; step > SLACK / 2 && at < text.length; ) {
    const next = whole(text, at + step);
    const length = fold(text.slice(at, next)).length;
    if (passed + length > place) step /= 2;
    else [at, passed] = [next, passed + length];
  }
  return at;
}

function edge(text: string, at: number): number {
  const space = text.slice(at, at + SLACK).search(/\s/);
  return space < 0 ? whole(text, at) : at + space;
}

/** Steps off the middle of a surrogate pair. */
function whole(text: string, at: number): number {
  return (text.charCodeAt(at) & 0xfc00) === 0xdc00 ? at + 1 : at;
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, ' ').trim();
}
