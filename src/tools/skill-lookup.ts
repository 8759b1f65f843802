import { z } from 'zod';
import { clip } from '../core/clip.ts';
import type { Catalog } from '../skills/catalog.ts';
import type { Skill } from '../skills/skill.ts';
import type { ToolContext } from './tool.ts';

export const projectArgument = z
  .string()
  .optional()
  .describe('The path of the project that you work in, so that its own .agents/skills count too.');

export function catalogOf(context: ToolContext, project: string | undefined): Promise<Catalog> {
  const { skills, projects, files, user } = context;
  return skills.catalog(
    user,
    project === undefined ? undefined : { files, path: projects.at(user, project).path },
  );
}

export function skillLine({ file, description, problem, shadowed_by }: Skill): string {
  const path = /[\p{Cc}]/u.test(file) ? JSON.stringify(file) : file;
  if (problem) return `${path} [broken] ${problem}`;
  return `${path}${shadowed_by ? ` [shadowed by ${shadowed_by}]` : ''}: ${clip(description, 1200)}`;
}
