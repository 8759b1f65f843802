import { LIMITS } from '../../core/limits.ts';
import { STOP_WORDS } from './stop-words.ts';
import { fold, isAscii, isUnspaced, spaced, wordsOf } from './words.ts';

/** Words that must stand together, such as a quotation or a date. Mostly just one. */
export interface Term {
  words: string[];
  /** For a single word: anything that begins like this counts too. */
  start?: string;
}

/** One try at a query. */
export interface Attempt {
  needs: 'all' | 'some';
  terms: Term[];
}

/**
 * What to try for whatever was typed, until something is found: all of it as typed; all the words that matter,
 * with any ending; then some of those.
 */
export function* attemptsFor(query: string): Generator<Attempt> {
  const typed = termsOf(query);
  if (typed.length === 0) return;
  yield { needs: 'all', terms: typed };

  const words = [...new Set(typed.flatMap((term) => term.words))];
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  const loose = (telling.length > 0 ? telling : words).map((word) => ({
    words: [word],
    start: startOf(word),
  }));
  yield { needs: 'all', terms: loose };

  const some = [...typed.filter((term) => term.words.length > 1), ...loose];
  if (some.length > 1) yield { needs: 'some', terms: some };
}

/** An FTS5 query. Words hold no quote and are always quoted, so nothing typed can act as an operator. */
export function expression({ needs, terms }: Attempt): string {
  return terms.map(termExpression).join(needs === 'all' ? ' AND ' : ' OR ');
}

export function termExpression({ words, start }: Term): string {
  const forms = [phrase(words.join(' '))];
  if (start !== undefined) forms.push(isUnspaced(start) ? phrase(start) : `${phrase(start)}*`);
  const joined = joinedForm(words);
  if (joined !== undefined) forms.push(phrase(joined));
  return `(${forms.join(' OR ')})`;
}

/** So that "wi-fi" finds "WiFi". */
export function joinedForm(words: string[]): string | undefined {
  const joined = words.join('');
  return words.length > 1 && /^[a-z]+$/.test(joined) ? joined : undefined;
}

function phrase(text: string): string {
  return `"${isAscii(text) ? text : spaced(text)}"`;
}

function termsOf(query: string): Term[] {
  const terms = new Map<string, Term>();
  let room: number = LIMITS.searchWords;
  for (const [chunk, quotation] of fold(query).matchAll(/"([^"]*)"|[^\s"]+/g)) {
    const found = wordsOf(quotation ?? chunk.replace(/(?<=.)'s\b/g, ''));
    // Without spaces, a whole sentence is one chunk.
    const apart = quotation === undefined && found.some(isUnspaced);
    for (const group of apart ? found.map((word) => [word]) : [found]) {
      const words = group.slice(0, room);
      if (words.length === 0 || terms.has(words.join(' '))) continue;
      terms.set(words.join(' '), { words });
      room -= words.length;
    }
    if (room === 0) break;
  }
  return [...terms.values()];
}

/** The stemmer knows English alone. For other languages, and for half a word, the last letters are left open. */
function startOf(word: string): string | undefined {
  const letters = [...word];
  const keep = (count: number): string => letters.slice(0, count).join('');
  if (isUnspaced(word)) return letters.length > 2 ? keep(Math.max(2, letters.length - 2)) : undefined;
  if (letters.length < 4 || /\p{N}/u.test(word)) return undefined;
  return keep(letters.length > 6 ? letters.length - 2 : Math.max(4, letters.length - 1));
}
