import type { Users } from '../accounts/users.ts';
import type { DataFolder } from '../core/data-folder.ts';
import type { Plan } from '../runtime/spec.ts';

/** What each user's computer should have. */
export function planner(users: Users, data: DataFolder): (id: string) => Plan | undefined {
  return (id) => {
    const user = users.byId(id);
    if (!user?.active) return undefined;
    return {
      title: user.username,
      mounts: [{ source: data.home(id), target: '/root', writable: user.role !== 'viewer' }],
    };
  };
}
