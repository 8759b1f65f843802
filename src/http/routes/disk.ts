import { z } from 'zod';
import { doneBy } from '../../accounts/trail.ts';
import type { Users } from '../../accounts/users.ts';
import { BerthError } from '../../core/errors.ts';
import { ALLOWANCE_HELP, type Allowance, parseAllowance } from '../../core/sizes.ts';
import type { Disk } from '../../disk/disk.ts';
import type { DiskEntry } from '../../disk/report.ts';
import type { BoxSpace } from '../../disk/volume.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Principal, User } from '../../policy/principal.ts';
import type { Folders } from '../../sharing/folders.ts';
import type { Spaces } from '../../sharing/spaces.ts';
import type { Audit } from '../../store/audit.ts';
import { type Route, route } from '../route.ts';

interface Parts {
  disk: Disk;
  users: Users;
  folders: Folders;
  spaces: Spaces;
  audit: Audit;
}

export interface DiskStatus {
  user: DiskEntry;
  /** The folders and projects of which they are a member. */
  spaces: DiskEntry[];
  box: BoxSpace;
}

export interface DiskListing {
  entries: DiskEntry[];
  /** In bytes. Null is no limit. */
  defaults: Record<'user' | 'folder', number | null>;
  box: BoxSpace;
}

const LIMIT_HELP = `expected ${ALLOWANCE_HELP}; or default`;
const limitBody = z.strictObject({
  limit: z
    .union([z.int().positive(LIMIT_HELP), z.string().max(32)], { error: LIMIT_HELP })
    .transform((given, context): Allowance | null => {
      if (given === 'default') return null;
      const allowance = typeof given === 'number' ? given : parseAllowance(given);
      if (allowance !== undefined) return allowance;
      context.addIssue({ code: 'custom', message: LIMIT_HELP });
      return z.NEVER;
    }),
});

/** Disk use and limits. None of it wakes a computer. */
export function diskRoutes({ disk, users, folders, spaces, audit }: Parts): Route[] {
  async function setLimit(
    by: Principal,
    id: string,
    limit: Allowance | null,
    user?: User,
  ): Promise<DiskEntry> {
    const entry = await disk.setLimit(id, limit);
    const details = { [entry.kind]: entry.name, limit: limit ?? 'default' };
    audit.record('security.disk_limit_changed', doneBy(by, user, details));
    return entry;
  }

  return [
    route({
      method: 'GET',
      path: '/v1/runtime/disk',
      needs: 'namespace.read',
      async handle({ principal }): Promise<DiskStatus> {
        const { id } = userOf(principal);
        const [user, ...shared] = await disk.entries([id, ...spaces.sharesOf(id).map((share) => share.id)]);
        if (user?.id !== id) throw new BerthError('not_found', 'This account was deleted.');
        return { user, spaces: shared, box: disk.box() };
      },
    }),
    route({
      method: 'GET',
      path: '/v1/disk',
      needs: 'admin',
      handle: async (): Promise<DiskListing> => ({
        entries: await disk.entries(),
        defaults: disk.defaults(),
        box: disk.box(),
      }),
    }),
    route({
      method: 'PUT',
      path: '/v1/disk/users/:username',
      needs: 'admin',
      body: limitBody,
      handle({ principal, params, body }) {
        const user = users.get(params.username);
        return setLimit(principal, user.id, body.limit, user);
      },
    }),
    route({
      method: 'PUT',
      path: '/v1/disk/folders/:name',
      needs: 'admin',
      body: limitBody,
      handle: ({ principal, params, body }) => setLimit(principal, folders.get(params.name).id, body.limit),
    }),
    route({
      method: 'PUT',
      path: '/v1/disk/projects/:owner/:slug',
      needs: 'admin',
      body: limitBody,
      handle({ principal, params, body }) {
        const owner = users.get(params.owner);
        const project = spaces.find('project', owner.id, params.slug);
        if (!project)
          throw new BerthError('not_found', `${owner.username} has no such project. berth disk lists them.`);
        return setLimit(principal, project.id, body.limit, owner);
      },
    }),
  ];
}
