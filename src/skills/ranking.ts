import { LIMITS } from '../core/limits.ts';
import { stem } from '../memory/search/stem.ts';
import { STOP_WORDS } from '../memory/search/stop-words.ts';
import { fold, wordsOf } from '../memory/search/words.ts';
import type { Found } from './skill.ts';
import type { Inventory } from './tree.ts';

export interface Ranked {
  /** Which of the inventories has it. */
  tree: number;
  skill: Found;
  score: number;
}

interface Index {
  skills: Found[];
  lengths: number[];
  totalLength: number;
  /** For each term: a skill's position, how often it has the term, the next skill's position, and so on. */
  postings: Map<string, number[]>;
}

const K1 = 1.2;
const B = 0.75;
const NAME_WEIGHT = 3;

const indexes = new WeakMap<Inventory, Index>();
const termsBySkill = new WeakMap<Found, string[]>();

/**
 * BM25 over several trees as if they were one. FTS5 cannot pool its statistics across tables, and one table for
 * each user would hold the shared skills once for each.
 */
export function rank(
  trees: Inventory[],
  query: string,
  limit: number,
  admit: (tree: number, skill: Found) => boolean,
): Ranked[] {
  const all = trees.map(indexOf);
  const sum = (part: (index: Index) => number): number => all.reduce((total, each) => total + part(each), 0);
  const count = sum(({ skills }) => skills.length);
  const usualLength = sum(({ totalLength }) => totalLength) / count;
  const terms = [...new Set(termsOf(query))].slice(0, LIMITS.searchWords).map((term) => {
    const having = sum(({ postings }) => (postings.get(term)?.length ?? 0) / 2);
    return { term, rarity: Math.log(1 + (count - having + 0.5) / (having + 0.5)) };
  });

  const best: Ranked[] = [];
  for (const [tree, { skills, lengths, postings }] of all.entries()) {
    const scores = new Float64Array(skills.length);
    for (const { term, rarity } of terms) {
      const posting = postings.get(term) ?? [];
      for (let next = 0; next < posting.length; next += 2) {
        const [at, times] = [posting[next] ?? 0, posting[next + 1] ?? 0];
        const damping = K1 * (1 - B + (B * (lengths[at] ?? 0)) / usualLength);
        scores[at] = (scores[at] ?? 0) + (rarity * times * (K1 + 1)) / (times + damping);
      }
    }
    skills.forEach((skill, at) => {
      const score = scores[at] ?? 0;
      if (score <= (best[limit - 1]?.score ?? 0) || !admit(tree, skill)) return;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { tree, skill, score });
      best.length = Math.min(best.length, limit);
    });
  }
  return best;
}

function indexOf(inventory: Inventory): Index {
  const known = indexes.get(inventory);
  if (known) return known;
  const skills = [...inventory.values()]
    .filter(({ problem }) => !problem)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const index: Index = { skills, lengths: [], totalLength: 0, postings: new Map() };
  for (const [at, skill] of skills.entries()) {
    const terms = termsBySkill.get(skill) ?? termsOfSkill(skill);
    termsBySkill.set(skill, terms);
    index.lengths.push(terms.length);
    index.totalLength += terms.length;
    for (const term of terms) {
      const posting = index.postings.get(term) ?? [];
      index.postings.set(term, posting);
      if (posting.at(-2) === at) posting.push((posting.pop() ?? 0) + 1);
      else posting.push(at, 1);
    }
  }
  indexes.set(inventory, index);
  return index;
}

function termsOfSkill({ id, name, description }: Found): string[] {
  const title = [...new Set(termsOf(`${id} ${name}`))];
  return [...Array.from({ length: NAME_WEIGHT }, () => title).flat(), ...termsOf(description)];
}

function termsOf(text: string): string[] {
  return wordsOf(fold(text))
    .filter((word) => !STOP_WORDS.has(word))
    .map(stem);
}
