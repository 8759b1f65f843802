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

export interface Found {
  hits: { path: string; snippet: string }[];
  /** True if no note has all the words, and the hits have only some. */
  partial: boolean;
}

/** BM25's usual constants: how soon repeats stop counting, and how much length matters. */
const SATURATION = 1.2;
const LENGTH_SHARE = 0.75;

/**
 * Each store puts up its best notes, and those are scored again on one scale. FTS5's own scores cannot be
 * compared: they rest on each store's statistics, and in a store of a few notes every one is close to zero.
 */
export function search(sources: Source[], query: string, limit: number): Found {
  for (const attempt of attemptsFor(query)) {
    const match = expression(attempt);
    const notes = sources.flatMap(({ root, store }) =>
      store.index.best(match, limit).map(({ path, text }) => ({ root, path, text })),
    );
    if (notes.length === 0) continue;

    const words = weightedWords(sources, attempt);
    const usualLength = notes.reduce((sum, { text }) => sum + text.length + 1, 0) / notes.length;
    const hits = notes
      .map((note) => ({ note, ...rate(note, words, usualLength) }))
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
function weightedWords(sources: Source[], { needs, terms }: Attempt): Word[] {
  return terms.flatMap((term) => {
    const weight = needs === 'all' ? 1 : rarity(sources, term) / term.words.length;
    return weight > 0 ? findersFor(term).map((find) => ({ find, weight })) : [];
  });
}

/** Over all the stores together. Zero for a term that no note has. */
function rarity(sources: Source[], term: Term): number {
  let [all, holding] = [0, 0];
  for (const { store } of sources) {
    all += store.entries.totals().entries;
    holding += store.index.count(termExpression(term));
  }
  return holding === 0 ? 0 : Math.log(1 + (all - holding + 0.5) / (holding + 0.5));
}

function rate(
  { path, text }: { path: string; text: string },
  words: Word[],
  usualLength: number,
): { score: number; places: number[][] } {
  const [name, body] = [fold(nameOf(path)), fold(text)];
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
