import { z } from 'zod';
import { clip } from '../core/clip.ts';
import { oneLine } from '../core/one-line.ts';
import type { Catalog } from '../skills/catalog.ts';
import type { Skill } from '../skills/skill.ts';
import type { ToolContext } from './tool.ts';

export const projectArgument = z
  .string()
  .optional()
  .describe('The path of the project that you work in, so that its own .agents/skills count too.');

export async function catalogOf(context: ToolContext, project: string | undefined): Promise<Catalog> {
  const { skills, projects, files, user } = context;
  const catalog = await skills.catalog(
    user,
    project === undefined ? undefined : { files, path: projects.at(user, project).path },
  );
  return catalog.without((path) => files.hides(path));
}

export function skillLine({ file, description, problem, shadowed_by }: Skill): string {
  const path = oneLine(file);
  if (problem) return `${path} [broken] ${oneLine(problem)}`;
  return `${path}${shadowed_by ? ` [shadowed by ${oneLine(shadowed_by)}]` : ''}: ${clip(description, 1200)}`;
}
