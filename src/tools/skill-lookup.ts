import { z } from 'zod';
import { clip } from '../core/clip.ts';
import { oneLine } from '../core/one-line.ts';
import { respelled } from '../namespace/paths.ts';
import type { Catalog } from '../skills/catalog.ts';
import type { Skill } from '../skills/skill.ts';
import type { ToolContext } from './tool.ts';

export const projectArgument = z
  .string()
  .optional()
  .describe(
    'The path of a project whose own .agents/skills count too. Default: that of this chat, if it has one.',
  );

export async function catalogOf(context: ToolContext, named: string | undefined): Promise<Catalog> {
  const { skills, projects, files, user, origin } = context;
  const project = named === '.' ? origin.project : (named ?? origin.project);
  const catalog = await skills.catalog(
    user,
    project === undefined ? undefined : { files, path: projects.at(user, project).path },
  );
  return catalog.without((path) => files.hides(path));
}

export function skillLine({ file, description, problem, shadowed_by }: Skill): string {
  const path = oneLine(respelled(file));
  if (problem) return `${path} [broken] ${oneLine(problem)}`;
  return `${path}${shadowed_by ? ` [shadowed by ${oneLine(respelled(shadowed_by))}]` : ''}: ${clip(description, 1200)}`;
}
