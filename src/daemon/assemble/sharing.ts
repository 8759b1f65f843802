import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Owner } from '../../core/owner.ts';
import type { Disk } from '../../disk/disk.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import { AccessChanges } from '../../sharing/access-changes.ts';
import { Blocks } from '../../sharing/blocks.ts';
import { Folders } from '../../sharing/folders.ts';
import { Projects } from '../../sharing/projects.ts';
import type { Spaces } from '../../sharing/spaces.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { Discards } from '../../store/discards.ts';
import type { Plans } from '../plans.ts';
import type { Whereabouts } from '../whereabouts.ts';

interface Given {
  data: DataFolder;
  db: Database;
  owner: Owner;
  whereabouts: Whereabouts;
  users: Users;
  spaces: Spaces;
  discards: Discards;
  audit: Audit;
  plans: Plans;
  runtime: Runtime;
  sandboxes: Sandboxes;
  namespaces: Namespaces;
  disk: Disk;
  disconnect(userId: string): void;
  onChange(userId: string): void;
}

interface Sharing {
  changes: AccessChanges;
  blocks: Blocks;
  folders: Folders;
  projects: Projects;
}

export function assembleSharing(given: Given): Sharing {
  const { data, db, owner, users, spaces, discards, audit, plans } = given;
  const changes = new AccessChanges({ ...given, accessOf: (id) => plans.accessOf(id) });
  const sharing = { data, owner, people: users, spaces, changes, discards, audit };
  const blocks = new Blocks(db);
  return {
    changes,
    blocks,
    folders: new Folders(sharing, given.whereabouts.paths),
    projects: new Projects(sharing, blocks, (id, heir) => given.disk.requireRoomForProject(id, heir)),
  };
}
