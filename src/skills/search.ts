import { clip } from '../core/clip.ts';
import { LIMITS } from '../core/limits.ts';
import type { Meaning } from '../memory/meaning/meaning.ts';
import { blend, closest } from '../memory/meaning/vectors.ts';
import type { Catalog } from './catalog.ts';
import type { Skill } from './skill.ts';

export interface FoundSkills {
  /** `similar` marks one that was found by its meaning alone. */
  hits: (Skill & { score: number; similar?: true })[];
  /** Why search by meaning did not cover everything. */
  notice?: string;
}

/** By words, and with an embeddings model by meaning too. */
export async function searchSkills(
  catalog: Catalog,
  meaning: Meaning,
  { userId, query, limit }: { userId: string; query: string; limit: number },
): Promise<FoundSkills> {
  const hits = catalog.search(query, limit);
  const { probe, notice: failure } = await meaning.probe(userId, query);
  if (!probe) return { hits, ...(failure && { notice: failure }) };

  const usable = catalog.list().filter(({ valid, shadowed_by }) => valid && !shadowed_by);
  const texts = usable.map(({ name, description }) => clip(`${name}\n${description}`, LIMITS.passageBytes));
  const { scores, notice } = await meaning.rate(probe, texts);
  const rated = usable.map((skill, at) => ({ ...skill, score: scores[at] ?? 0 }));
  const blended = blend(hits, closest(rated, limit), limit);
  return {
    hits: blended.map(({ hit, score }) => ({ ...hit, score: Number(score.toFixed(4)) })),
    ...(notice && { notice }),
  };
}
