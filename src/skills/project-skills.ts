import { BerthError, hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { paced } from '../core/paced.ts';
import { at } from '../files/faults.ts';
import type { Existing, Files } from '../files/files.ts';
import { childOf, quoted } from '../namespace/paths.ts';
import { inspect, unread } from './inspect.ts';
import type { Found } from './skill.ts';
import type { Inventory } from './tree.ts';

export const PROJECT_SKILLS = '.agents/skills';

/** A project's members write these like any other file, so they are read afresh and through the namespace. */
export async function projectSkills(files: Files, project: Existing): Promise<Inventory> {
  /** Other products keep skills elsewhere in a repository and link to them. */
  async function reach(...names: string[]): Promise<Existing> {
    const path = childOf(project.path, PROJECT_SKILLS, ...names);
    const place = await files.find(path);
    if (place.area.id === project.area.id) return place;
    throw new BerthError('invalid_input', `${quoted(path)} is a link that leaves the project.`);
  }

  const top = await reach().catch((error: unknown) => {
    if (!hasCode(error, 'not_found', 'invalid_input')) throw error;
  });
  const skills = new Map<string, Found>();
  if (top?.stat.type !== 'directory') return skills;

  const ids = (await at(top.path, () => top.backend.list(top.segments)))
    .filter(({ name, type }) => !name.startsWith('.') && (type === 'directory' || type === 'symlink'))
    .map(({ name }) => name)
    .sort();
  // Not an error, by which one member could take the prompt from all the others.
  const surplus = `The project has over ${LIMITS.projectSkills} skills, so this one is not read. Remove some.`;
  for await (const [index, id] of paced(ids.entries())) {
    const read = (): Promise<Found> => inspect(id, (...names) => reach(id, ...names));
    skills.set(id, index < LIMITS.projectSkills ? await read() : { ...unread(id), problem: surplus });
  }
  return skills;
}
