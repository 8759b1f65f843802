import { ApiError } from '../../src/client/index.ts';
import { type Person, Violation } from './model.ts';
import type { Access, Operation, Space } from './plan.ts';
import type { World } from './world.ts';

export const ACKNOWLEDGED = 'acknowledged';

type Of<Kind> = Operation & { kind: Kind };

/** Sends one operation, once, and tells the model. Gives `acknowledged`, or else the error's code. */
export function perform(world: World, operation: Operation): Promise<string> {
  const person = world.person(operation.user);
  switch (operation.kind) {
    case 'command':
      return runCounted(world, person, operation.id, `sleep ${operation.seconds}`);
    case 'grant':
    case 'revoke':
      return changeAccess(world, person, operation);
    case 'rename':
      return rename(world, person, `user${person.index}-${operation.id}`);
    case 'install':
      return install(world, person, operation);
    default:
      return changeFile(world, person, operation);
  }
}

/** Each run of the command leaves a file of its own. */
export async function runCounted(world: World, person: Person, id: string, command: string): Promise<string> {
  const outcome = await shell(world, person, `mktemp ran/${id}.XXXXXX && ${command}`);
  if (outcome === ACKNOWLEDGED) person.commands.add(id);
  return outcome;
}

export async function outcomeOf(request: Promise<unknown>): Promise<string> {
  try {
    await request;
    return ACKNOWLEDGED;
  } catch (error) {
    if (error instanceof ApiError) return error.code;
    throw new Violation('recovery', `A request got neither an answer nor an error: ${error}`);
  }
}

async function changeFile(
  world: World,
  person: Person,
  { kind, id, place, lines }: Of<'write' | 'upload' | 'append' | 'edit'>,
): Promise<string> {
  const { tools, files } = world.as(person);
  const path = `${world.path(place)}/${person.fileName}`;
  const file = person.files[place];
  const body = `${id}\n`.repeat(lines);
  const content = `Edits:\n${body}`;
  const edit = { path, old: 'Edits:', new: `Edits: ${id}` };
  const ways = {
    write: [() => tools.call('write_file', { path, content }), () => content],
    upload: [() => files.upload(path, content), () => content],
    append: [() => tools.call('append_file', { path, content: body }), (old = '') => old + body],
    edit: [() => tools.call('edit_file', edit), (old?: string) => old?.replace(edit.old, edit.new)],
  } as const;
  const [send, change] = ways[file.values.includes(undefined) && kind !== 'upload' ? 'write' : kind];
  const outcome = await outcomeOf(send());
  if (outcome === ACKNOWLEDGED && place !== 'home' && place !== 'memory' && !person.may('write', place)) {
    throw new Violation('access', `${person.username} wrote to ${place} in ${id}, with no right to.`);
  }
  file.apply(change, outcome === ACKNOWLEDGED);
  return outcome;
}

async function changeAccess(
  world: World,
  person: Person,
  { space, access, holding }: Of<'grant' | 'revoke'>,
): Promise<string> {
  // An open handle outlives its mount. The process's name tells the later examination what it holds.
  if (holding) {
    const folder = world.path(space);
    const holder = `(exec -a "holds-$right-${space}" sleep 600 < ${folder} > /dev/null 2>&1) &`;
    await shell(world, person, `right=read; [ -w ${folder} ] && right=write; ${holder}`);
  }
  const outcome = await outcomeOf(
    space === 'project'
      ? world.as(world.person(0)).projects.setMember(world.project, person.username, access)
      : world.admin.folders.setMember(space, person.username, access),
  );
  person.access[space].apply(() => access, outcome === ACKNOWLEDGED);
  if (holding && outcome === ACKNOWLEDGED) await checkLoss(world, person, space, access);
  return outcome;
}

/** At once, since the reconcile that follows a fault would hide a revocation that had waited. */
async function checkLoss(world: World, person: Person, space: Space, left: Access): Promise<void> {
  const command = `[ ${left ? '-w' : '-e'} ${world.path(space)} ] && echo reached`;
  const reply = await world
    .as(person)
    .tools.call('execute_cmd', { command })
    .catch(() => undefined);
  if (reply?.data.stdout.includes('reached')) {
    throw new Violation('access', `${person.username}'s shell kept ${space} after the revocation's reply.`);
  }
}

async function rename(world: World, person: Person, username: string): Promise<string> {
  const outcome = await outcomeOf(world.admin.users.update(person.username, { username }));
  person.name.apply(() => username, outcome === ACKNOWLEDGED);
  return outcome;
}

async function install(world: World, person: Person, { id, name }: Of<'install'>): Promise<string> {
  const outcome = await (name.startsWith('pip')
    ? outcomeOf(world.as(person).packages.install([`pip:${name}`]))
    : runCounted(world, person, id, `sudo dpkg -i sources/apt/${name}-1.deb`));
  if (outcome === ACKNOWLEDGED) person.packages.add(name);
  return outcome;
}

function shell(world: World, person: Person, command: string): Promise<string> {
  const running = world.as(person).tools.call('execute_cmd', { command });
  return outcomeOf(
    running.then(({ data }) => {
      if (data.exit_code !== 0) throw new ApiError({ code: 'exit_code', message: data.stderr });
    }),
  );
}
