import type { ProjectRef } from '../namespace/project-ref.ts';
import type { Pending } from '../sharing/access-changes.ts';
import type { Folder } from '../sharing/folders.ts';
import type { Membership, MembershipChange } from '../sharing/parts.ts';
import type { Project, ProjectChange } from '../sharing/projects.ts';
import type { Access } from '../sharing/spaces.ts';
import { path, type Transport } from './transport.ts';

type Changed<T = unknown> = T & { pending: Pending[] };

export function sharingApi(http: Transport) {
  const setMember = (space: string, username: string, access: Access | null): Promise<MembershipChange> =>
    http.json(
      access ? 'PUT' : 'DELETE',
      space + path`/members/${username}`,
      access ? { json: { access } } : {},
    );
  const project = ({ owner, slug }: ProjectRef): string => path`/v1/projects/${owner}/${slug}`;

  // In each `setMember`, an access of null removes the member.
  return {
    folders: {
      list: () => http.json<{ folders: Folder[] }>('GET', '/v1/folders'),
      create: (name: string) => http.json<Folder>('POST', '/v1/folders', { json: { name } }),
      link: (json: { name: string; host_path: string; writable?: boolean }) =>
        http.json<Folder>('POST', '/v1/folders/link', { json }),
      delete: (name: string) => http.json<Changed>('DELETE', path`/v1/folders/${name}`),
      setMember: (name: string, username: string, access: Access | null) =>
        setMember(path`/v1/folders/${name}`, username, access),
    },

    projects: {
      list: () => http.json<{ projects: Project[] }>('GET', '/v1/projects'),
      get: (ref: ProjectRef) => http.json<Project>('GET', project(ref)),
      create: (json: { name: string; description?: string }) =>
        http.json<Changed<Project>>('POST', '/v1/projects', { json }),
      update: (ref: ProjectRef, json: ProjectChange) =>
        http.json<Changed<Project>>('PATCH', project(ref), { json }),
      delete: (ref: ProjectRef) => http.json<Changed>('DELETE', project(ref)),
      setMember: (ref: ProjectRef, username: string, access: Access | null) =>
        setMember(project(ref), username, access),
    },

    sharedMemory: {
      members: () => http.json<{ members: Membership[] }>('GET', '/v1/memory/members'),
      setMember: (username: string, access: Access | null) => setMember('/v1/memory', username, access),
    },

    blocks: {
      list: () => http.json<{ blocked: string[] }>('GET', '/v1/blocks'),
      set: (username: string, blocked: boolean) =>
        http.json<{ blocked: string[] }>(blocked ? 'PUT' : 'DELETE', path`/v1/blocks/${username}`),
    },
  };
}
