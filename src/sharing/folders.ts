import { mkdirSync } from 'node:fs';
import { BerthError } from '../core/errors.ts';
import { EVERYONE } from '../core/names.ts';
import { makeOwnedFolder } from '../core/owner.ts';
import type { HostPaths } from '../engine/host-paths.ts';
import { can } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';
import { EVERYBODY, type Occurrence } from '../store/audit.ts';
import type { Pending } from './access-changes.ts';
import { linkableDirectory, refuseClashes } from './linked.ts';
import { folderKey } from './names.ts';
import { asAffected, type Membership, type MembershipChange, type SharingParts } from './parts.ts';
import { type Access, SHARED_MEMORY_ID, type Space } from './spaces.ts';

export interface Folder {
  id: string;
  name: string;
  path: string;
  /** The caller's own. */
  access: Access | null;
  members: Membership[];
  /** Of a linked directory, and for admins alone. */
  link?: { host_path: string; writable: boolean };
}

/** What admins share: folders, and the shared memory. */
export class Folders {
  readonly #parts: SharingParts;
  readonly #paths: HostPaths;

  constructor(parts: SharingParts, paths: HostPaths) {
    this.#parts = parts;
    this.#paths = paths;
  }

  /** An admin sees all, and anybody else those that they are in. */
  list(caller: Principal): Folder[] {
    const all = this.#parts.spaces.all('folder').map((space) => this.describe(space, caller));
    return can(caller, 'admin') ? all : all.filter(({ access }) => access);
  }

  get(name: string): Space {
    const folder = this.#parts.spaces.find('folder', null, folderKey(name));
    if (folder) return folder;
    throw new BerthError(
      'not_found',
      `There is no shared folder named ${JSON.stringify(name.slice(0, 255))}.`,
    );
  }

  sharedMemory(): Space {
    const memory = this.#parts.spaces.byId(SHARED_MEMORY_ID);
    if (!memory) throw new Error('The first migration makes the shared memory.');
    return memory;
  }

  create(name: string): Space {
    const { data, owner } = this.#parts;
    const folder = this.#insert({ name });
    makeOwnedFolder(data.spaceFiles(folder.id), owner);
    return folder;
  }

  /** Shares a directory of the host as it is. Unless `writable`, nobody can be given write access to it. */
  async link(caller: Principal, name: string, hostPath: string, writable: boolean): Promise<Space> {
    const { data, spaces } = this.#parts;
    const real = await linkableDirectory(hostPath);
    const linked = spaces.all('folder').flatMap((other) => other.linked_path ?? []);
    refuseClashes(real, writable, { dataFolder: data.root, linked, paths: this.#paths });
    const folder = this.#insert({ name, linked_path: real, most_access: writable ? 'write' : 'read' });
    mkdirSync(data.space(folder.id), { recursive: true });
    this.#record('linked', caller, folder, { details: { writable } });
    return folder;
  }

  /** Of a linked directory only the link goes. */
  async delete(caller: Principal, folder: Space): Promise<{ pending: Pending[] }> {
    const { spaces, changes, people, discards } = this.#parts;
    const pending = await changes.commit(people.list().map(asAffected), () => {
      spaces.delete(folder.id);
      discards.mark('folder', folder);
      this.#record('deleted', caller, folder);
    });
    discards.finish([folder.id]);
    return { pending };
  }

  async setMember(
    caller: Principal,
    space: Space,
    username: string,
    access: Access | null,
  ): Promise<MembershipChange> {
    const { spaces, changes, people } = this.#parts;
    if (access === 'write' && space.most_access === 'read') {
      throw new BerthError('read_only', `${space.name} was linked read-only. Link it again with --writable.`);
    }
    if (username.toLowerCase() === EVERYONE) {
      const all = people.list().map(asAffected);
      const pending = await changes.commit(all, () => {
        spaces.update({ ...space, everyone: access });
        this.#record('access_changed', caller, space, { subject: EVERYBODY, details: { access } });
      });
      return { access, pending };
    }
    const user = people.get(username);
    const pending = await changes.commit([asAffected(user)], () => {
      spaces.setMember(space.id, user.id, access);
      this.#record('access_changed', caller, space, { subject: user, details: { access } });
    });
    return { access: spaces.accessOf(space.id, user.id), pending };
  }

  members(space: Space): Membership[] {
    const named = this.#parts.spaces.members(space.id).map(({ user, access }) => ({ user, access }));
    return space.everyone ? [{ user: EVERYONE, access: space.everyone }, ...named] : named;
  }

  describe(space: Space, caller: Principal): Folder {
    const { id, name, linked_path, most_access } = space;
    return {
      id,
      name,
      path: `shared/${name}`,
      access: caller.user ? this.#parts.spaces.accessOf(id, caller.user.id) : null,
      members: this.members(space),
      link:
        linked_path && can(caller, 'admin')
          ? { host_path: linked_path, writable: most_access === 'write' }
          : undefined,
    };
  }

  #record(verb: string, caller: Principal, { id, name }: Space, { subject, details }: Occurrence = {}): void {
    this.#parts.audit.record(`security.folder_${verb}`, {
      actor: caller.user,
      subject,
      details: { id, name, ...details, via: caller.credential?.id },
    });
  }

  #insert(fields: Pick<Space, 'name'> & Partial<Space>): Space {
    const slug = folderKey(fields.name);
    const taken = this.#parts.spaces.find('folder', null, slug);
    if (taken) throw new BerthError('conflict', `There is already a shared folder named ${taken.name}.`);
    return this.#parts.spaces.insert({ ...fields, kind: 'folder', slug });
  }
}
