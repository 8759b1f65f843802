import type { DataFolder } from '../core/data-folder.ts';
import { HOME } from './paths.ts';
import { MEMORY_ROOTS } from './router.ts';
import { SIGNPOSTS } from './signposts.ts';
import type { Area, MountArea, View } from './view.ts';

/** One user's access to a shared folder, a project or the shared memory. */
export interface Share {
  id: string;
  kind: 'folder' | 'project' | 'memory';
  /** A folder's name, or a project's `{owner}/{slug}`. */
  name: string;
  writable: boolean;
  linkedPath: string | null;
}

export interface Resident {
  id: string;
  username: string;
  readsOnly: boolean;
}

export interface Bind {
  source: string;
  target: string;
  writable: boolean;
  /** Left out while its source is missing, as when a disk is unplugged. */
  optional?: boolean;
}

export const CLOSED_ROOTS = ['shared', 'projects', 'skills'] as const;

export function viewOf(data: DataFolder, user: Resident, shares: Share[]): View {
  const writable = !user.readsOnly;
  const readOnly = (id: string, at: string, source: string): MountArea => ({
    kind: 'mount',
    id,
    at: `${HOME}/${at}`,
    source,
    writable: false,
  });
  return [
    { kind: 'container', id: `disk:${user.id}`, at: '/', writable },
    {
      kind: 'mount',
      id: user.id,
      at: HOME,
      source: data.home(user.id),
      backstage: data.user(user.id),
      writable,
    },
    { kind: 'memory', id: `memory:${user.id}`, at: MEMORY_ROOTS.user, scope: 'user', writable },
    ...CLOSED_ROOTS.map(
      (root): Area => ({
        kind: 'index',
        id: root,
        at: `${HOME}/${root}`,
        readme: SIGNPOSTS[root],
        writable: false,
      }),
    ),
    readOnly('docs', 'docs', data.shippedFolder('docs')),
    readOnly('skills:builtin', 'skills/builtin', data.shippedFolder('skills')),
    readOnly('skills:shared', 'skills/shared', data.sharedSkills),
    readOnly(`skills:${user.id}`, `skills/${user.username}`, data.skills(user.id)),
    ...shares.map((share) => areaOf(data, { ...share, writable: share.writable && writable })),
  ];
}

/** The mounts that give a container's shell the same view, outermost first. */
export function bindsOf(data: DataFolder, userId: string, view: View): Bind[] {
  const binds = view.flatMap((area): Bind[] => {
    if (area.kind === 'index')
      return [{ source: data.closedRoot(userId, area.id), target: area.at, writable: false }];
    if (area.kind !== 'mount') return [];
    return [{ source: area.source, target: area.at, writable: area.writable, optional: area.linked }];
  });
  // Mounted for members and others alike, so that the shell can never make a look-alike.
  const signposts = (['user', 'shared'] as const).map((scope) => ({
    source: data.shippedFolder(`${scope}-memory`),
    target: MEMORY_ROOTS[scope],
    writable: false,
  }));
  // No areas of their own: the file tools reach them as they do the container's disk, links into it and all.
  const writable = view.some((area) => area.kind === 'container' && area.writable);
  const installs = [
    { source: data.installs(userId), target: '/usr/local', writable },
    { source: data.tools, target: '/opt/tools', writable: false },
  ];
  const zone = { source: data.zone(userId), target: '/opt/zone', writable: false };
  return [...binds, ...signposts, ...installs, zone];
}

function areaOf(data: DataFolder, { id, kind, name, writable, linkedPath }: Share): Area {
  if (kind === 'memory') return { kind, id, at: MEMORY_ROOTS.shared, scope: 'shared', writable };
  return {
    kind: 'mount',
    id,
    at: `${HOME}/${kind === 'folder' ? 'shared' : 'projects'}/${name}`,
    source: linkedPath ?? data.spaceFiles(id),
    backstage: data.space(id),
    linked: linkedPath !== null,
    writable,
  };
}
