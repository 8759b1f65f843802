import { createHash } from 'node:crypto';

const FULL = 127;
/** Below this, texts are unrelated under any model. */
const FLOOR = 0.25;
/** Models differ in what they give to unrelated texts, so a hit must also come near the best one. */
const SHARE_OF_BEST = 0.8;
/** The usual constant of reciprocal rank fusion. */
const DAMPING = 60;

/** A byte for each dimension: a quarter of the size, and enough to rank by. */
export function pack(vector: number[]): Buffer {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((value / largest) * FULL)).buffer);
}

/** The cosine of two packed vectors. */
export function similarity(one: Buffer, other: Buffer): number {
  if (one.length !== other.length) return 0;
  let product = 0;
  let first = 0;
  let second = 0;
  for (let at = 0; at < one.length; at++) {
    const a = ((one[at] ?? 0) << 24) >> 24;
    const b = ((other[at] ?? 0) << 24) >> 24;
    product += a * b;
    first += a * a;
    second += b * b;
  }
  return product / (Math.sqrt(first * second) || 1);
}

export function mayBeClose(score: number): boolean {
  return score >= FLOOR;
}

/** Those worth showing, best first. */
export function closest<Each extends { score: number }>(all: Each[], limit: number): Each[] {
  const sorted = all.filter(({ score }) => mayBeClose(score)).sort((a, b) => b.score - a.score);
  return sorted.slice(0, limit).filter(({ score }) => score >= (sorted[0]?.score ?? 0) * SHARE_OF_BEST);
}

/** By rank, since the two scores have no common scale. A tie goes to the words. */
export function blend<Hit extends { path: string }>(
  byWords: Hit[],
  byMeaning: Hit[],
  limit: number,
): { hit: Hit & { similar?: true }; score: number }[] {
  const all = new Map<string, { hit: Hit & { similar?: true }; score: number }>();
  for (const [rank, hit] of byWords.entries()) all.set(hit.path, { hit, score: 1 / (DAMPING + rank) });
  for (const [rank, hit] of byMeaning.entries()) {
    const known = all.get(hit.path) ?? { hit: { ...hit, similar: true }, score: 0 };
    all.set(hit.path, { hit: known.hit, score: known.score + 1 / (DAMPING + rank) });
  }
  return [...all.values()].sort((a, b) => b.score - a.score).slice(0, limit);
}

/** What a vector is cached under. */
export function fingerprint(model: string, text: string): string {
  return createHash('sha256').update(`${model}\0${text}`).digest('base64url').slice(0, 22);
}
