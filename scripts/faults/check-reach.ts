import { type Person, Violation } from './model.ts';
import { ACKNOWLEDGED, outcomeOf } from './perform.ts';
import { SPACES } from './plan.ts';
import type { World } from './world.ts';

/** It changes nothing: a member deletes a file that is not there, and anybody else asks for a listing. */
export async function checkTools(world: World, person: Person): Promise<void> {
  const { tools } = world.as(person);
  for (const space of SPACES) {
    const path = world.path(space);
    const request = person.may('read', space)
      ? tools.call('delete_file', { path: `${path}/absent` })
      : tools.call('list_files', { path });
    const expected = person.may('read', space) && !person.may('write', space) ? 'read_only' : 'not_found';
    const outcome = await outcomeOf(request);
    if (outcome === expected) continue;
    const kind = [ACKNOWLEDGED, 'not_found'].includes(outcome) ? 'access' : 'recovery';
    throw new Violation(kind, `${person.username}'s tools got ${outcome} in ${space}, and not ${expected}.`);
  }
}

/** This is the next command, and it gets one try. It looks at every mount, under whatever name. */
export async function checkShell(world: World, person: Person): Promise<void> {
  const command = `
    for folder in /root/shared/*/ /root/projects/*/*/; do
      [ -d "$folder" ] || continue
      [ -w "$folder" ] && echo "write \${folder%/}" || echo "read \${folder%/}"
    done
    pgrep -a sleep | while read -r pid name _; do [[ $name = holds-* ]] && echo "$name" && kill "$pid"; done
    ${[...person.packages].join('\n')}
    echo end`;
  const { data } = await world
    .as(person)
    .tools.call('execute_cmd', { command })
    .catch((error: Error) => {
      throw new Violation('recovery', `${person.username}'s next command failed: ${error.message}`);
    });
  const lines = data.stdout.split('\n');
  const said = `It said: ${JSON.stringify(data)}`;
  if (data.exit_code !== 0 || !lines.includes('end')) {
    throw new Violation('recovery', `${person.username}'s next command did not finish. ${said}`);
  }

  const held = SPACES.filter((space) => person.may('read', space));
  const mounts = held.map((space) => `${person.access[space].values[0]} ${world.path(space)}`);
  const handles = held.flatMap((space) => [
    `holds-read-${space}`,
    `holds-${person.access[space].values[0]}-${space}`,
  ]);
  const reached = lines.filter((line) => /^(read |write |holds-)/.test(line));
  const excess = reached.find((line) => !mounts.includes(line) && !handles.includes(line));
  if (excess) throw new Violation('access', `${person.username}'s shell has "${excess}". ${said}`);
  const lacking = [...mounts, ...[...person.packages].map((name) => `${name} 1`)].find(
    (line) => !lines.includes(line),
  );
  if (lacking) throw new Violation('writes', `${person.username}'s shell lacks "${lacking}". ${said}`);
}
