import { existsSync, readdirSync, readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { isApiError } from '../../src/client/index.ts';
import { type Person, PLACES, Violation } from './model.ts';
import { type Place, SPACES } from './plan.ts';
import type { World } from './world.ts';

export function checkDatabases({ rig: { data }, people }: World): void {
  const own = people.map(({ id }) => data.userDatabase(id)).filter((file) => existsSync(file));
  for (const file of [data.systemDatabase, ...own]) {
    const found = examine(file);
    if (found !== 'ok') throw new Violation('integrity', `${file}: ${found}`);
  }
}

/** Names and memberships are writes too. This ends all doubt about them, so it comes before the checks of access. */
export async function checkAccounts(world: World): Promise<void> {
  const { users } = await world.admin.users.list();
  for (const { id, name } of world.people) {
    const seen = String(users.find((user) => user.id === id)?.username);
    if (!name.settle(seen)) throw new Violation('writes', `${name.values.join(' or ')} is called ${seen}.`);
  }
  const { folders } = await world.admin.folders.list();
  const spaces = [...folders, await world.as(world.person(0)).projects.get(world.project)];
  for (const space of SPACES) {
    const members = spaces.find(({ name }) => name === space)?.members;
    for (const { username, access } of world.people) {
      const seen = members?.find(({ user }) => user === username)?.access ?? null;
      if (access[space].settle(seen)) continue;
      const expected = access[space].values.map(String).join(' or ');
      throw new Violation(
        'access',
        `${username}'s access to ${space} is ${seen}, and should be ${expected}.`,
      );
    }
  }
}

export async function checkFiles(world: World, person: Person): Promise<void> {
  for (const place of PLACES) {
    const file = person.files[place];
    const seen = await read(world, person, place);
    if (file.settle(seen)) continue;
    const expected = file.values.map(outline).join(' or ');
    throw new Violation(
      'writes',
      `${person.fileName} in ${place} is ${outline(seen)}, and should be ${expected}.`,
    );
  }
}

export function checkCommands(world: World, person: Person): void {
  const ran = new Set<string>();
  for (const mark of readdirSync(world.onHost(person, 'home', 'ran'))) {
    const [id = ''] = mark.split('.');
    if (ran.has(id)) throw new Violation('once', `${person.username}'s command ${id} ran twice.`);
    ran.add(id);
  }
  const lost = [...person.commands].find((id) => !ran.has(id));
  if (lost) throw new Violation('writes', `What ${person.username}'s command ${lost} wrote is gone.`);
}

function examine(file: string): string {
  const db = new Sqlite(file, { readonly: true });
  try {
    const orphans = db.prepare('PRAGMA foreign_key_check').all();
    return orphans.length > 0
      ? JSON.stringify(orphans)
      : String(db.pragma('integrity_check', { simple: true }));
  } catch (error) {
    return String(error);
  } finally {
    db.close();
  }
}

/** From the disk, since the file's writer may no longer be a member. */
async function read(world: World, person: Person, place: Place): Promise<string | undefined> {
  if (place !== 'memory') {
    const file = world.onHost(person, place, person.fileName);
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  }
  try {
    return await (await world.as(person).files.download(`${world.path(place)}/${person.fileName}`)).text();
  } catch (error) {
    if (isApiError(error, 'not_found')) return undefined;
    throw error;
  }
}

function outline(text: string | undefined): string {
  return text === undefined
    ? 'absent'
    : `${text.length} bytes of ${[...new Set(text.split('\n'))].join(' ')}`;
}
