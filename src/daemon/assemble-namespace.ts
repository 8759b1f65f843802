import type { Users } from '../accounts/users.ts';
import type { DataFolder } from '../core/data-folder.ts';
import type { Log } from '../core/log.ts';
import type { Owner } from '../core/owner.ts';
import { DiskUse } from '../files/host/disk-use.ts';
import { Namespaces } from '../files/namespaces.ts';
import { Reserve } from '../files/reserve.ts';
import type { TrashOptions } from '../files/trash.ts';
import type { CurrentEmbedder } from '../memory/meaning/embedder.ts';
import { Meaning } from '../memory/meaning/meaning.ts';
import { NoteStores } from '../memory/stores.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Skills } from '../skills/skills.ts';
import type { Database } from '../store/database.ts';
import { UserDatabases } from '../store/user-databases.ts';
import type { Plans } from './plans.ts';

interface Given {
  data: DataFolder;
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
  /** For a user who is deleted. */
  diskUse: DiskUse;
  release(userId: string): void;
  close(): void;
}

/** What a user's paths lead to: files, memory and skills. */
export function assembleNamespace({ data, db, log, owner, users, plans, runtime, embedder }: Given): Holding {
  const trash: TrashOptions = {
    owner,
    reserve: new Reserve(data.reserveFile),
    eraseAsRoot: (folder, name) => runtime.eraseAsRoot(folder, name),
  };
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
    usernameOf: (id) => users.byId(id)?.username,
    notes,
  });
  const skills = new Skills(data, log);
  const diskUse = new DiskUse();
  return {
    diskUse,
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
      void skills.close();
      meaning.close();
      diskUse.close();
      userDatabases.close();
    },
  };
}
