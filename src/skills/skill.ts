import { z } from 'zod';

/** In order of priority. */
export type SkillScope = 'project' | 'mine' | 'global' | 'builtin';

/** The scopes that skills are installed into. */
export const writableScope = z.enum(['mine', 'global']);
export type WritableScope = z.output<typeof writableScope>;

/** Where `fetch_repo` notes what it fetched. runtime-image/guest/fetch_repo.py writes it. */
export const SOURCE_FILE = '.source.json';

export const sourceSchema = z.object({
  url: z.string().max(2000),
  ref: z.string().max(255).nullable(),
  path: z.string().max(4096).nullable(),
  commit: z.string().regex(/^[0-9a-f]{40,64}$/),
});
export type Source = z.output<typeof sourceSchema>;

/** What a skill for another product says that it needs. */
export interface Hint {
  text: string;
  from: 'metadata' | 'command';
}

export interface Manifest {
  /** Empty if the author left it to the folder. */
  name: string;
  description: string;
  /** Null if the author declared none, which differs from an empty list. */
  deps: string[] | null;
  hints: Hint[];
  excludeDeps: string[];
}

/** One folder of a tree, as it is for everybody who sees that tree. */
export interface Found extends Manifest {
  id: string;
  /** SKILL.md, as this folder spells it. */
  file: string;
  problem: string | null;
  source: Source | null;
}

/** A skill as one user sees it. */
export interface Skill {
  id: string;
  name: string;
  scope: SkillScope;
  /** Its folder. */
  path: string;
  /** The path of its SKILL.md. */
  file: string;
  description: string;
  valid: boolean;
  problem: string | null;
  /** The path of the skill that is used in its place. */
  shadowed_by: string | null;
  source: Source | null;
}
