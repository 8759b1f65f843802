import { LIMITS } from '../../core/limits.ts';
import type { NoteStore } from '../store.ts';
import { type Finder, findersFor } from './finder.ts';
import { NAME_WEIGHT } from './note-index.ts';
import { type Attempt, attemptsFor, expression, type Term, termExpression } from './query.ts';
import { snippetOf } from './snippet.ts';
import { fold, nameOf } from './words.ts';

export interface Source {
  /** What the paths of its hits begin with. */
  root: string;
  store: NoteStore;
}

export interface FoundNotes {
  /** `similar` marks one that was found by its meaning alone. */
  hits: { path: string; snippet: string; similar?: true }[];
  /** True if no note has all the words, and the hits have only some. */
  partial: boolean;
  /** Why search by meaning did not cover everything. */
  notice?: string;
}

/** BM25's usual constants: how soon repeats stop counting, and how much length matters. */
const SATURATION = 1.2;
const LENGTH_SHARE = 0.75;

/**
 * Each store puts up its best notes, and those are scored again on one scale. FTS5's own scores cannot be
 * compared: they rest on each store's statistics, and in a store of a few notes every one is close to zero.
 */
export function search(
  sources: Source[],
  query: string,
  limit: number,
  admit: (path: string) => boolean = () => true,
): FoundNotes {
  for (const attempt of attemptsFor(query)) {
    const terms = weighted(sources, attempt);
    if (terms.length === 0) continue;
    const match = expression({ ...attempt, terms });
    const notes = sources
      .flatMap(({ root, store }) =>
        store.index.best(match, limit).map(({ path, text }) => ({ root, path, text })),
      )
      .filter(({ root, path }) => admit(`${root}/${path}`));
    if (notes.length === 0) continue;

    const words = terms.flatMap((term) => findersFor(term).map((find) => ({ find, weight: term.weight })));
    const usualLength = notes.reduce((sum, { text }) => sum + text.length + 1, 0) / notes.length;
    const share =
      usualLength * notes.length > LIMITS.scannedCharacters
        ? LIMITS.scannedCharacters / notes.length
        : Infinity;
    const hits = notes
      .map((note) => ({ note, ...rate(note, words, usualLength, share) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ note, places }) => ({
        path: `${note.root}/${note.path}`,
        snippet: snippetOf(note.text, places),
      }));
    return { hits, partial: attempt.needs === 'some' };
  }
  return { hits: [], partial: false };
}

interface Word {
  find: Finder;
  weight: number;
}

/** Where every note has every word, how rare each is hardly changes the order, and is not worth counting. */
function weighted(sources: Source[], { needs, terms }: Attempt): (Term & { weight: number })[] {
  if (needs === 'all') return terms.map((term) => ({ ...term, weight: 1 }));
  const total = (count: (store: NoteStore) => number): number =>
    sources.reduce((sum, { store }) => sum + count(store), 0);
  const all = total((store) => store.entries.totals().entries);

  return terms.flatMap((loose) => {
    // The ending is left open only for a word that no note has, or "planets" would crowd out "plant".
    for (const term of loose.start === undefined ? [loose] : [{ words: loose.words }, loose]) {
      const holding = total((store) => store.index.count(termExpression(term)));
      const rarity = Math.log(1 + (all - holding + 0.5) / (holding + 0.5));
      if (holding > 0) return { ...term, weight: rarity / term.words.length };
    }
    return [];
  });
}

function rate(
  { path, text }: { path: string; text: string },
  words: Word[],
  usualLength: number,
  share: number,
): { score: number; places: number[][] } {
  const [name, body] = [fold(nameOf(path)), fold(text.slice(0, share))];
  const damping = SATURATION * (1 - LENGTH_SHARE + (LENGTH_SHARE * text.length) / usualLength);
  let score = 0;
  const places = words.map(({ find, weight }) => {
    const found = find(body);
    const count = found.length + NAME_WEIGHT * find(name).length;
    score += (weight * count) / (count + damping);
    return found;
  });
  return { score, places };
}
