import { clip } from '../core/clip.ts';
import { decode, detectEncoding } from '../core/encoding.ts';
import { BerthError } from '../core/errors.ts';
import { lineOf, listOf, readFrontMatter } from '../core/front-matter.ts';
import { LIMITS } from '../core/limits.ts';
import { hintsIn } from './hints.ts';
import type { Manifest } from './skill.ts';

/** Enough for the longest front matter in any encoding. */
export const MANIFEST_BYTES = 4 * LIMITS.frontMatterCharacters;

const SHAPE = 'It must begin with a --- line, then name: and description: lines, then another ---.';

/** Reads the start of a SKILL.md. Keys that Berth does not know are no fault. */
export function parseManifest(start: Buffer): Manifest {
  const encoding = detectEncoding(start, start.length < MANIFEST_BYTES);
  if (!encoding) throw new BerthError('invalid_input', 'SKILL.md is not text. Save it as UTF-8.');
  const fields = readFrontMatter(decode(start.subarray(encoding.bomBytes), encoding.charset))?.fields;
  if (!fields) throw new BerthError('invalid_input', `SKILL.md has no front matter. ${SHAPE}`);

  const description = lineOf(fields.get('description'));
  if (!description) throw new BerthError('invalid_input', `SKILL.md has no description. ${SHAPE}`);
  // The format reserves its top level, so careful authors put their own keys under `metadata`.
  const metadata = new Map(Object.entries(Object(fields.get('metadata'))));
  const field = (key: string): unknown => fields.get(key) ?? metadata.get(key);
  const deps = field('deps');
  // A copy, since a slice of the file's text would keep all of that in memory.
  return structuredClone({
    name: clip(lineOf(fields.get('name')), 200),
    description: clip(description, LIMITS.skillDescriptionCharacters),
    deps: deps ? listOf(deps) : null,
    hints: hintsIn(metadata),
    excludeDeps: listOf(field('exclude_deps') ?? field('exclude-deps')),
  });
}

/** The one among a folder's names that is its SKILL.md, in whatever case. */
export function manifestAmong(names: string[]): string | undefined {
  return names.includes('SKILL.md') ? 'SKILL.md' : names.find(isManifest);
}

export function isManifest(name: string): boolean {
  return name.toLowerCase() === 'skill.md';
}

/** The folder name that a skill is installed under. Empty if the name has no letter or digit. */
export function idOf(name: string): string {
  const words = name
    .toLowerCase()
    .normalize()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*/gu);
  const letters = [...(words ?? []).join('-')].slice(0, 64);
  while (Buffer.byteLength(letters.join('')) > LIMITS.nameBytes) letters.pop();
  return letters.join('').replace(/-$/, '');
}
