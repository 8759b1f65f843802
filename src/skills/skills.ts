import { EventEmitter } from 'node:events';
import type { DataFolder } from '../core/data-folder.ts';
import { explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Files } from '../files/files.ts';
import type { Room } from '../files/room.ts';
import { authorize, can, userOf } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import { Catalog, type Layer } from './catalog.ts';
import { Installer, type PreviousSkill } from './installer.ts';
import { PROJECT_SKILLS, projectSkills } from './project-skills.ts';
import { Shelf } from './shelf.ts';
import { type WritableScope, writableScope } from './skill.ts';
import { Tree } from './tree.ts';

/** A project whose own skills count too. */
export interface InProject {
  files: Files;
  path: string;
}

const TO_CHANGE = { mine: 'namespace.write', global: 'skill.manage' } as const;

/** Everybody's skill trees. `changed` names the user whose listing changed, or nobody if all did. */
export class Skills extends EventEmitter<{ changed: [userId: string | undefined] }> {
  readonly #data: DataFolder;
  readonly #log: Log;
  readonly #roomOf: (userId?: string) => Room;
  readonly #trees = new Map<string, Tree>();
  /** When each user's own tree was last asked for, while it is open. */
  readonly #usedAt = new Map<string, number>();

  constructor(data: DataFolder, log: Log, roomOf: (userId?: string) => Room) {
    super();
    this.#roomOf = roomOf;
    this.#data = data;
    this.#log = log;
  }

  async catalog(user: User | undefined, within?: InProject): Promise<Catalog> {
    const layers = await this.#layers(user);
    if (!within) return new Catalog(layers);
    const path = `${within.path}/${PROJECT_SKILLS}`;
    const inventory = await projectSkills(within.files, await within.files.find(within.path));
    return new Catalog([{ scope: 'project', path, inventory }, ...layers]);
  }

  /** The one way to change a tree, and so the one check of who may. */
  installer(principal: Principal, scope: WritableScope): Installer {
    authorize(principal, TO_CHANGE[scope]);
    const tree = scope === 'global' ? this.#tree(this.#data.sharedSkills) : this.#own(userOf(principal));
    const room = this.#roomOf(scope === 'global' ? undefined : userOf(principal).id);
    return new Installer(tree, scope, () => this.catalog(principal.user), room);
  }

  /** What the caller could restore, the latest first. */
  previous(principal: Principal): PreviousSkill[] {
    return writableScope.options
      .filter((scope) => can(principal, TO_CHANGE[scope]))
      .flatMap((scope) => this.installer(principal, scope).previous())
      .sort((a, b) => b.at.localeCompare(a.at));
  }

  /** Finishes a user's installs that a crash cut short. An open tree has had that, and may be in the middle of one. */
  recover(userId: string): void {
    if (!this.#usedAt.has(userId)) new Shelf(this.#data.skills(userId)).recover();
  }

  /** For a timer, so that people who are away cost no memory and none of the kernel's watches. */
  releaseUnused(now = Date.now()): void {
    for (const [userId, usedAt] of this.#usedAt)
      if (now - usedAt >= LIMITS.watchedSkillsMinutes * 60_000) this.release(userId);
  }

  /** Stops watching a user's folder, as when it is about to move. */
  release(userId: string): void {
    this.#usedAt.delete(userId);
    const folder = this.#data.skills(userId);
    void this.#trees.get(folder)?.close();
    this.#trees.delete(folder);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#trees.values()].map((tree) => tree.close()));
  }

  async #layers(user: User | undefined): Promise<Layer[]> {
    const layer = async (scope: Layer['scope'], name: string, tree: Tree): Promise<Layer> => ({
      scope,
      path: `skills/${name}`,
      inventory: await tree.inventory(),
    });
    return Promise.all([
      ...(user ? [layer('mine', user.username, this.#own(user))] : []),
      layer('global', 'shared', this.#tree(this.#data.sharedSkills)),
      layer('builtin', 'builtin', this.#tree(this.#data.shippedFolder('skills'))),
    ]);
  }

  #own({ id }: User): Tree {
    this.recover(id);
    this.#usedAt.set(id, Date.now());
    return this.#tree(this.#data.skills(id), id);
  }

  #tree(folder: string, userId?: string): Tree {
    const tree =
      this.#trees.get(folder) ??
      new Tree(folder, {
        onChange: () => this.emit('changed', userId),
        onError: (error) => this.#log.warn({ folder, cause: explain(error) }, 'skills are not being watched'),
      });
    this.#trees.set(folder, tree);
    return tree;
  }
}
