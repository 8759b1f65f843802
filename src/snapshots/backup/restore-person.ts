import { mkdirSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Users } from '../../accounts/users.ts';
import { BerthError } from '../../core/errors.ts';
import { makeOwnedFolder } from '../../core/owner.ts';
import { makeUserFolders } from '../../files/mount-points.ts';
import type { AccessChanges } from '../../sharing/access-changes.ts';
import { asAffected } from '../../sharing/parts.ts';
import type { Space, Spaces } from '../../sharing/spaces.ts';
import { setAside } from '../../store/discards.ts';
import { spacePart, userPart } from '../parts.ts';
import { PersonRecords } from './person-records.ts';
import type { Receiver } from './restore-box.ts';
import { adoptKeys, type Unpacking, unpackParts, unpackRecords } from './unpack.ts';

export interface Household extends Receiver {
  users: Users;
  spaces: Spaces;
  changes: AccessChanges;
  /** Lets go of all that the daemon holds of a user's folder. */
  release(userId: string): void;
  /** Their folder and records are in place. */
  onRestored(userId: string, projectIds: string[]): void;
}

export interface PersonRequest {
  userId: string;
  /** Their name on this box, unless they have an account here already. */
  username: string;
  replace: boolean;
}

/** Brings one person into the running box. An account that exists keeps its name, rights and memberships. Gives notes. */
export async function restorePerson(
  box: Household,
  unpacking: Unpacking,
  request: PersonRequest,
): Promise<string[]> {
  const { userId, username } = request;
  const { into } = unpacking;
  refuseClash(box.users, request);
  const db = await unpackRecords(unpacking, ['/system.db', '/master.key']);
  try {
    const adoptAgain = adoptKeys(db, into, box.masterKeys);
    const records = new PersonRecords(db, box.db, userId);
    const projects = records.lostProjects();
    const parts = [
      userPart(into, { id: userId, username }),
      ...projects.flatMap(({ id }) => spacePart(db, into, id) ?? []),
    ];
    const notes = await unpackParts(unpacking, parts);

    refuseClash(box.users, request);
    const present = box.users.byId(userId);
    const others = records
      .collaborators()
      .flatMap((id) => box.users.byId(id) ?? [])
      .map(asAffected);
    const person = { id: userId, user: present?.username ?? username };
    const setActive = (active: boolean): void => {
      const now = box.users.byId(userId);
      if (now) box.users.update({ ...now, active });
    };
    // Closing the account ends its container and its requests, which hold the folder that is about to move.
    const pending = present ? await box.changes.commit([person], () => setActive(false)) : [];
    try {
      if (pending.length > 0)
        throw new BerthError(
          'engine_unavailable',
          `The computer of ${person.user} could not be ended. Nothing was changed.`,
        );
      await box.changes.commit([person, ...others], () => {
        adoptAgain();
        if (!present) records.addAccount(username);
        records.replaceSecrets();
        records.addProjects(projects);
        // Last, since only the rows can be rolled back.
        moveIn(box, unpacking, person, projects);
      });
    } finally {
      if (present) await box.changes.commit([person], () => setActive(present.active));
    }
    box.onRestored(
      userId,
      projects.map(({ id }) => id),
    );
    const shares = box.spaces.sharesOf(userId).map(({ name }) => name);
    return present
      ? [...notes, `What ${person.user} had until now is in the data folder's trash.`]
      : [
          ...notes,
          `${username} has access to: ${shares.join(', ') || 'nothing shared'}. Their keys and sign-ins were not restored.`,
        ];
  } finally {
    db.close();
  }
}

function moveIn(
  { data, owner, release }: Household,
  { into }: Unpacking,
  { id, user }: { id: string; user: string },
  projects: Space[],
): void {
  const move = (from: string, to: string, kind: 'user' | 'project', name: string): void => {
    setAside(data, to, { kind, name, deleted_at: new Date().toISOString() });
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  };
  for (const project of projects) {
    makeOwnedFolder(into.spaceFiles(project.id), owner);
    move(into.space(project.id), data.space(project.id), 'project', project.name);
  }
  makeUserFolders(into, id, owner);
  release(id);
  move(into.user(id), data.user(id), 'user', user);
}

function refuseClash(users: Users, { userId, username, replace }: PersonRequest): void {
  const present = users.byId(userId);
  if (present && !replace) {
    throw new BerthError(
      'conflict',
      `${present.username} has an account here. With --replace, their home, packages, skills, notes, conversations and secrets go back to the backup, and today's go to the trash.`,
    );
  }
  if (!present && users.find(username))
    throw new BerthError(
      'conflict',
      `Another account here is named ${username}. Give the restored one a new name with --as.`,
    );
}
