import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Log } from '../../core/log.ts';
import type { Owner } from '../../core/owner.ts';
import { Disk, type DiskOptions } from '../../disk/disk.ts';
import type { Ballast } from '../../files/ballast.ts';
import { Namespaces } from '../../files/namespaces.ts';
import type { TrashOptions } from '../../files/trash.ts';
import type { CurrentEmbedder } from '../../memory/meaning/embedder.ts';
import { Meaning } from '../../memory/meaning/meaning.ts';
import { NoteStores } from '../../memory/stores.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { Skills } from '../../skills/skills.ts';
import type { Database } from '../../store/database.ts';
import { UserDatabases } from '../../store/user-databases.ts';
import type { Plans } from '../plans.ts';

interface Given extends Pick<DiskOptions, 'settings' | 'audit'> {
  abilities: Pick<DiskOptions, 'engineFolder'>;
  data: DataFolder;
  ballast: Ballast;
  db: Database;
  log: Log;
  owner: Owner;
  users: Users;
  plans: Plans;
  runtime: Runtime;
  embedder: CurrentEmbedder;
}

interface Holding {
  trash: TrashOptions;
  userDatabases: UserDatabases;
  meaning: Meaning;
  namespaces: Namespaces;
  skills: Skills;
  disk: Disk;
  /** For a user who is deleted. */
  release(userId: string): void;
  close(): void;
}

const RELEASE_INTERVAL_MS = 5 * 60_000;

/** What a user's paths lead to: files, memory and skills. */
export function assembleNamespace(given: Given): Holding {
  const { data, db, log, owner, users, plans, runtime, embedder } = given;
  const trash: TrashOptions = {
    owner,
    ballast: given.ballast,
    trashRoomOf: (id) => disk.room(id, 'trash'),
    eraseAsRoot: (folder, name) => runtime.asRoot.erase(folder, name),
  };
  const disk: Disk = new Disk({ ...given, trash, engineFolder: given.abilities.engineFolder });
  const userDatabases = new UserDatabases(data);
  const notes = new NoteStores(db, userDatabases);
  const meaning = new Meaning({
    embedder,
    notes,
    databases: userDatabases,
    exists: (id) => users.byId(id) !== undefined,
    log,
  });
  const namespaces = new Namespaces({
    ...trash,
    viewOf: (id) => plans.viewOf(id),
    computerOf: (id) => runtime.computer(id),
    roomOf: (area) => disk.roomOf(area),
    usernameOf: (id) => users.byId(id)?.username,
    notes,
  });
  const skills = new Skills(data, log, (id) => disk.room(id, 'skills'));
  const releasing = setInterval(() => skills.releaseUnused(), RELEASE_INTERVAL_MS).unref();
  return {
    disk,
    trash,
    userDatabases,
    meaning,
    namespaces,
    skills,
    release(userId) {
      userDatabases.release(userId);
      skills.release(userId);
    },
    close() {
      clearInterval(releasing);
      void skills.close();
      meaning.close();
      disk.close();
      userDatabases.close();
    },
  };
}
