import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import { EVERYONE } from '../core/names.ts';
import { copyDatabase, type Database } from '../store/database.ts';
import { exportPerson } from './backup/person-records.ts';

/**
 * What one snapshot holds. Each part is saved by a container that has no other part mounted, because restic goes
 * by path: a member who swapped a folder for a link at the right instant would get what lies there.
 */
export interface Part {
  name: string;
  /** For an admin who follows the progress. */
  title: string;
  holds?: string;
  username: string | null;
  readers: string[];
  /** By their names in the snapshot. */
  folders: Record<string, string>;
  /** The one of those without which a snapshot is worthless. By default any will do. */
  main?: string;
  /** Puts files that must not change while they are read, such as a database, into an empty folder. */
  copyRecords?(into: string): Promise<void>;
}

export interface Person {
  id: string;
  username: string;
}

/** Every home, folder and project of a database; or one person's home and the projects that they own. */
export function partsOf(db: Database, data: DataFolder, person?: Person): Part[] {
  const only = { id: person?.id ?? null };
  const users = db
    .prepare<[object], Person>(
      'SELECT id, username FROM users WHERE @id IS NULL OR id = @id ORDER BY username',
    )
    .all(only);
  const spaces = db
    .prepare<[object], string>('SELECT id FROM spaces WHERE @id IS NULL OR owner_id = @id ORDER BY slug')
    .pluck()
    .all(only);
  return [
    ...users.map((user) => userPart(data, user)),
    ...spaces.flatMap((id) => spacePart(db, data, id) ?? []),
  ];
}

export function userPart(data: DataFolder, { id, username }: Person): Part {
  return {
    name: `user:${id}`,
    title: `the home of ${username}`,
    holds: `home/${username}`,
    username,
    readers: [id],
    folders: { home: data.home(id), local: data.installs(id), skills: data.skills(id) },
    main: 'home',
    async copyRecords(into) {
      if (existsSync(data.userDatabase(id))) await copyDatabase(data.userDatabase(id), join(into, 'user.db'));
    },
  };
}

/** Undefined for a linked directory, which is the host's own and may be far larger than the data folder's disk. */
export function spacePart(db: Database, data: DataFolder, id: string): Part | undefined {
  const space = db
    .prepare<[string], { kind: string; name: string; project: string; everyone: string | null }>(
      `SELECT kind, name, everyone, (SELECT username FROM users WHERE id = owner_id) || '/' || slug AS project
       FROM spaces WHERE id = ? AND kind != 'memory' AND linked_path IS NULL`,
    )
    .get(id);
  if (!space) return undefined;
  const members = db.prepare<[string], string>('SELECT user_id FROM members WHERE space_id = ?').pluck();
  return {
    name: `space:${id}`,
    // A project's name is for its members alone.
    title: space.kind === 'folder' ? `the folder ${space.name}` : 'a project',
    holds: space.kind === 'folder' ? `shared/${space.name}` : `projects/${space.project}`,
    username: null,
    readers: [...(space.everyone ? [EVERYONE] : []), ...members.all(id)],
    folders: { files: data.spaceFiles(id) },
    main: 'files',
  };
}

/** It comes last in a round, so that its keys open all that the users' databases held before. */
export function closingPart(db: Database, data: DataFolder, person?: Person): Part {
  const copyIfPresent = (file: string, to: string): void => {
    if (existsSync(file)) copyFileSync(file, to);
  };
  return {
    name: person ? `person:${person.id}` : 'box',
    title: person ? `the records of ${person.username}` : 'the records, skills and tools of the box',
    username: person?.username ?? null,
    readers: [],
    folders: person ? {} : { skills: data.sharedSkills, agents: data.agents, tools: data.tools },
    async copyRecords(into) {
      // A master key that is kept outside the data folder stays out of its snapshots too.
      copyIfPresent(data.masterKeyFile, join(into, 'master.key'));
      if (person) return exportPerson(db, person.id, join(into, 'system.db'));
      copyIfPresent(data.settingsFile, join(into, 'berth.yaml'));
      await copyDatabase(data.systemDatabase, join(into, 'system.db'));
    },
  };
}
