import type { Users } from '../accounts/users.ts';
import type { DataFolder } from '../core/data-folder.ts';
import type { Owner } from '../core/owner.ts';
import { layOutMountPoints, makeUserFolders } from '../files/mount-points.ts';
import { bindsOf, viewOf } from '../namespace/layout.ts';
import type { View } from '../namespace/view.ts';
import type { Groups } from '../policy/groups.ts';
import type { Plan } from '../runtime/spec.ts';
import type { Spaces } from '../sharing/spaces.ts';

interface Parts {
  users: Users;
  groups: Groups;
  spaces: Spaces;
  data: DataFolder;
  owner: Owner;
}

/** The file tools and the container's mounts both come from here, so they cannot disagree. */
export function planner({ users, groups, spaces, data, owner }: Parts): {
  viewOf(id: string): View;
  plan(id: string): Plan | undefined;
} {
  const view = (id: string): View => {
    const user = users.byId(id);
    if (!user?.active) return [];
    return viewOf(
      data,
      { id, username: user.username, readsOnly: user.role === 'viewer' },
      spaces.sharesOf(id).filter(({ kind }) => kind !== 'memory' || groups.of(user).shared_memory),
    );
  };
  return {
    viewOf: view,
    plan(id) {
      const user = users.byId(id);
      if (!user?.active) return undefined;
      return {
        title: user.username,
        mounts: bindsOf(data, id, view(id)),
        layOut(mounts) {
          makeUserFolders(data, id, owner);
          layOutMountPoints(data, id, mounts);
        },
      };
    },
  };
}
