import { BerthError } from '../core/errors.ts';
import { makeOwnedFolder } from '../core/owner.ts';
import { type ProjectRef, parseProjectRef } from '../namespace/project-ref.ts';
import type { User } from '../policy/principal.ts';
import type { Pending } from './access-changes.ts';
import type { Blocks } from './blocks.ts';
import { slugOf } from './names.ts';
import { asAffected, type Membership, type MembershipChange, type SharingParts } from './parts.ts';
import type { Access, Member, Space } from './spaces.ts';

export interface Project {
  id: string;
  name: string;
  owner: string;
  slug: string;
  path: string;
  description: string;
  /** The caller's own. */
  access: Access | null;
  members: Membership[];
}

export interface ProjectChange {
  name?: string;
  description?: string;
  /** Hands it over to this member. */
  owner?: string;
}

/** Throws unless the heir has the disk space for it. */
export type RequireRoom = (projectId: string, heir: User) => Promise<void>;

type WithPending<T> = T & { pending: Pending[] };

/** Projects, which their members run themselves. The owner is always a member with write access. */
export class Projects {
  readonly #parts: SharingParts;
  readonly #blocks: Blocks;
  readonly #requireRoom: RequireRoom;

  constructor(parts: SharingParts, blocks: Blocks, requireRoom: RequireRoom) {
    this.#requireRoom = requireRoom;
    this.#parts = parts;
    this.#blocks = blocks;
  }

  list(caller: User): Project[] {
    const { spaces } = this.#parts;
    const shares = spaces.sharesOf(caller.id).filter(({ kind }) => kind === 'project');
    const projects = shares
      .flatMap(({ id }) => spaces.byId(id) ?? [])
      .map((space) => this.#describe(space, caller));
    return projects.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  get(caller: User, ref: ProjectRef): Project {
    return this.#describe(this.#find(caller, ref), caller);
  }

  /** By its path, or by the slug of one of the caller's own. */
  at(caller: User, path: string): Project {
    return this.get(caller, parseProjectRef(path, caller.username));
  }

  /** Undefined unless the caller is a member. */
  pathOf(caller: User, id: string): string | undefined {
    const space = this.#parts.spaces.byId(id);
    return space && this.#parts.spaces.accessOf(id, caller.id)
      ? this.#describe(space, caller).path
      : undefined;
  }

  async create(caller: User, name: string, description = ''): Promise<WithPending<Project>> {
    const { data, owner, spaces, changes } = this.#parts;
    const twin = spaces.ownedBy(caller.id).find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (twin) {
      throw new BerthError(
        'conflict',
        `You already have a project of that name, at projects/${caller.username}/${twin.slug}.`,
      );
    }
    const slug = this.#freeSlug(caller.id, slugOf(name));
    const pending = await changes.commit([asAffected(caller)], () => {
      const { id } = spaces.insert({ kind: 'project', name, slug, description, owner_id: caller.id });
      spaces.setMember(id, caller.id, 'write');
      makeOwnedFolder(data.spaceFiles(id), owner);
    });
    return { ...this.get(caller, { owner: caller.username, slug }), pending };
  }

  /** A new name leaves the slug as it is, so that no path breaks. */
  async update(caller: User, ref: ProjectRef, change: ProjectChange): Promise<WithPending<Project>> {
    const { spaces, changes } = this.#parts;
    if (change.owner !== undefined) {
      // Measuring takes a while, so all is looked up again after it.
      const offered = this.#find(caller, ref);
      this.#requireWriter(offered, caller);
      await this.#requireRoom(offered.id, this.#heirNamed(offered, caller, change.owner));
    }
    const project = this.#find(caller, ref);
    this.#requireWriter(project, caller);
    const heir = change.owner === undefined ? undefined : this.#heirNamed(project, caller, change.owner);
    const { name = project.name, description = project.description } = change;
    const changed = { ...project, name, description, owner_id: heir?.id ?? project.owner_id };
    const pending = await changes.commit(spaces.members(project.id), () => {
      spaces.update(changed);
      if (!heir) return;
      spaces.setMember(project.id, heir.id, 'write');
      this.#record('handed_over', caller, project, heir);
    });
    return { ...this.#describe(changed, caller), pending };
  }

  async delete(caller: User, ref: ProjectRef): Promise<{ pending: Pending[] }> {
    const { spaces, changes, discards } = this.#parts;
    const project = this.#find(caller, ref);
    this.#requireOwner(project, caller, 'delete');
    const pending = await changes.commit(spaces.members(project.id), () => {
      this.#remove(project);
      this.#record('deleted', caller, project);
    });
    discards.finish([project.id]);
    return { pending };
  }

  /** With null this removes a member. Anybody but the owner may remove themselves. */
  async setMember(
    caller: User,
    ref: ProjectRef,
    username: string,
    access: Access | null,
  ): Promise<MembershipChange> {
    const { spaces, changes, people } = this.#parts;
    const project = this.#find(caller, ref);
    if (access !== null || username.toLowerCase() !== caller.username) this.#requireWriter(project, caller);
    const user = people.get(username);
    if (user.id === project.owner_id && access !== 'write') {
      throw new BerthError(
        'forbidden',
        `${user.username} owns this project, and must hand it over to lose access.`,
      );
    }
    if (access !== null && !spaces.accessOf(project.id, user.id)) this.#requireWelcome(project, caller, user);
    const pending = await changes.commit([asAffected(user)], () => {
      spaces.setMember(project.id, user.id, access);
      this.#record('access_changed', caller, project, user, access);
    });
    return { access, pending };
  }

  /** Everybody whose paths have this user's name in them. */
  collaborators(userId: string): Member[] {
    const { spaces } = this.#parts;
    return spaces.ownedBy(userId).flatMap(({ id }) => spaces.members(id));
  }

  /**
   * Part of deleting a user: each project of theirs goes to its longest-standing member, writers first. Gives
   * those that nobody else was in, which are deleted, and whose discards are for the caller to finish.
   */
  bequeath(userId: string): Space[] {
    const { spaces } = this.#parts;
    const rank = ({ active, access }: Member): number => 2 * active + Number(access === 'write');
    return spaces.ownedBy(userId).filter((project) => {
      const [heir] = spaces
        .members(project.id)
        .filter(({ id }) => id !== userId)
        .sort((a, b) => rank(b) - rank(a));
      if (!heir) {
        this.#remove(project);
        return true;
      }
      spaces.update({ ...project, owner_id: heir.id, slug: this.#freeSlug(heir.id, project.slug) });
      spaces.setMember(project.id, heir.id, 'write');
      return false;
    });
  }

  #record(verb: string, actor: User, { id, name }: Space, subject?: User, access?: Access | null): void {
    this.#parts.audit.record(`security.project_${verb}`, { actor, subject, details: { id, name, access } });
  }

  #remove(project: Space): void {
    this.#parts.spaces.delete(project.id);
    this.#parts.discards.mark('project', project);
  }

  #find(caller: User, { owner, slug }: ProjectRef): Space {
    const { spaces, people } = this.#parts;
    const ownerId = people.find(owner)?.id;
    const project = ownerId ? spaces.find('project', ownerId, slug.normalize().toLowerCase()) : undefined;
    if (project && spaces.accessOf(project.id, caller.id)) return project;
    const path = JSON.stringify(`projects/${owner}/${slug}`.slice(0, 300));
    throw new BerthError(
      'not_found',
      `${path} does not exist, or is not shared with you. List your projects to see their paths.`,
    );
  }

  #requireWriter(project: Space, caller: User): void {
    if (caller.role !== 'viewer' && this.#parts.spaces.accessOf(project.id, caller.id) === 'write') return;
    throw new BerthError('forbidden', 'Only members with write access can change a project or its members.');
  }

  #requireOwner(project: Space, caller: User, verb: string): void {
    if (project.owner_id !== caller.id)
      throw new BerthError('forbidden', `Only its owner can ${verb} a project.`);
  }

  #requireWelcome(project: Space, caller: User, user: User): void {
    if (this.#blocks.has(user.id, caller.id) || this.#blocks.has(user.id, project.owner_id)) {
      throw new BerthError('forbidden', `${user.username} does not accept this share.`);
    }
  }

  #heirNamed(project: Space, caller: User, username: string): User {
    const { spaces, people } = this.#parts;
    this.#requireOwner(project, caller, 'hand over');
    const heir = people.get(username);
    if (!heir.active || heir.role === 'viewer') {
      throw new BerthError(
        'invalid_input',
        `${heir.username} could not run a project. Choose another member.`,
      );
    }
    if (!spaces.accessOf(project.id, heir.id)) {
      throw new BerthError(
        'invalid_input',
        `Share the project with ${heir.username} before handing it over.`,
      );
    }
    this.#requireWelcome(project, caller, heir);
    if (heir.id !== caller.id && spaces.find('project', heir.id, project.slug)) {
      throw new BerthError(
        'conflict',
        `${heir.username} already has a project with the slug ${project.slug}.`,
      );
    }
    return heir;
  }

  #freeSlug(ownerId: string, wanted: string): string {
    let slug = wanted;
    for (let number = 2; this.#parts.spaces.find('project', ownerId, slug); number++)
      slug = `${wanted}-${number}`;
    return slug;
  }

  #describe({ id, name, slug, description, owner_id }: Space, caller: User): Project {
    const members = this.#parts.spaces.members(id);
    const owner = members.find((member) => member.id === owner_id)?.user ?? '';
    return {
      id,
      name,
      owner,
      slug,
      path: `projects/${owner}/${slug}`,
      description,
      access: members.find((member) => member.id === caller.id)?.access ?? null,
      members: members.map(({ user, access }) => ({ user, access })),
    };
  }
}
