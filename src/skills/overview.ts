import { buffer } from 'node:stream/consumers';
import { decode, detectEncoding, wholeCharacters } from '../core/encoding.ts';
import { LIMITS } from '../core/limits.ts';
import type { Files } from '../files/files.ts';
import { walk } from '../files/walk.ts';
import { isLitter, readStart } from './contents.ts';
import type { Skill } from './skill.ts';

export interface SkillOverview {
  /** Its SKILL.md. Empty for a broken skill that has none, or one that is not text. */
  text: string;
  text_truncated: boolean;
  /** From the skill's folder. */
  files: string[];
  files_truncated: boolean;
}

/** What a person reads to learn what a skill does. */
export async function overviewOf(skill: Skill, files: Files): Promise<SkillOverview> {
  const paths: string[] = [];
  const folder = await files.find(skill.path);
  for await (const { type, trail } of walk(folder, { files, enter: ({ trail }) => !isLitter(trail) })) {
    if (type !== 'directory' && !isLitter(trail)) paths.push(trail.join('/'));
    if (paths.length > LIMITS.skillFiles) break;
  }
  const hasManifest = skill.valid || paths.some((path) => `${skill.path}/${path}` === skill.file);
  return {
    ...(hasManifest ? await readText(skill.file, files) : { text: '', text_truncated: false }),
    files: paths.slice(0, LIMITS.skillFiles),
    files_truncated: paths.length > LIMITS.skillFiles,
  };
}

async function readText(path: string, files: Files): Promise<Pick<SkillOverview, 'text' | 'text_truncated'>> {
  const file = await files.find(path);
  const text_truncated = file.stat.size > LIMITS.shownSkillBytes;
  const start = await buffer(readStart(file, LIMITS.shownSkillBytes));
  const encoding = detectEncoding(start, !text_truncated);
  if (!encoding) return { text: '', text_truncated };
  const end = text_truncated ? wholeCharacters(start, encoding.charset) : start.length;
  return { text: decode(start.subarray(encoding.bomBytes, end), encoding.charset), text_truncated };
}
