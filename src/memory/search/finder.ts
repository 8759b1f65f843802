import { joinedForm, type Term } from './query.ts';
import { stem } from './stem.ts';
import { COMPOUND, isUnspaced, wordFrom } from './words.ts';

/** The places of one word in folded text. */
export type Finder = (folded: string) => number[];

/** More would not change a score, and a long note may have a great many. */
const MOST_PLACES = 200;

/** A finder for each word of a term. The index tells which notes match, but not where or how often. */
export function findersFor({ words, start }: Term): Finder[] {
  const joined = joinedForm(words);
  const findJoined = joined === undefined ? undefined : wordFinder(joined);
  return words.map((word) => {
    if (isUnspaced(word)) return (folded) => placesOf(start ?? word, folded, () => true);
    const find = wordFinder(word, start);
    return findJoined ? (folded) => [...find(folded), ...findJoined(folded)] : find;
  });
}

function wordFinder(word: string, start?: string): Finder {
  const wanted = stem(word);
  const opening = start === undefined ? undefined : stem(start);
  const verdicts = new Map([[word, true]]);
  const matches = (other: string): boolean => {
    const verdict =
      verdicts.get(other) ??
      (stem(other) === wanted || (opening !== undefined && stem(other).startsWith(opening)));
    verdicts.set(other, verdict);
    return verdict;
  };
  // A stem's last letter may be one that the word lacks, as in "studi" and "hope" for "study" and "hoping".
  const shortest = opening !== undefined && opening.length < wanted.length ? opening : wanted;
  const root = shortest.replace(/(?<=..)[eil]$/, '');

  return (folded) => {
    const beginsWord = (at: number): boolean =>
      at === 0 || folded[at - 1] === ' ' || wordFrom(folded, at - 1) === '';
    const places = placesOf(root, folded, (at) => beginsWord(at) && matches(wordFrom(folded, at)));
    if (places.length > 0 || !folded.includes('-')) return places;
    for (const { 0: compound, index } of folded.matchAll(COMPOUND)) {
      const joined = compound.replaceAll('-', '');
      if (joined.startsWith(root) && matches(joined) && places.push(index) === MOST_PLACES) break;
    }
    return places;
  };
}

function placesOf(text: string, folded: string, counts: (at: number) => boolean): number[] {
  const places: number[] = [];
  for (let at = folded.indexOf(text); at >= 0; at = folded.indexOf(text, at + text.length)) {
    if (counts(at) && places.push(at) === MOST_PLACES) break;
  }
  return places;
}
