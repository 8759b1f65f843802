import { writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import type { Bytes } from '../files/backend.ts';
import { at, isFault } from '../files/faults.ts';
import type { Files } from '../files/files.ts';
import { type Room, within } from '../files/room.ts';
import { childOf, HOME } from '../namespace/paths.ts';
import { type Bundle, bundleOfFolder } from './bundle.ts';
import { type Catalog, noSuchSkill } from './catalog.ts';
import { inspectOnHost } from './host-skill.ts';
import { idOf, isManifest } from './manifest.ts';
import type { Skill, WritableScope } from './skill.ts';
import { stage } from './stage.ts';
import type { Tree } from './tree.ts';
import { withZip } from './zip.ts';

export interface InstalledSkill extends Skill {
  replaced: boolean;
}

/** A version that was replaced or deleted, and when. */
export interface PreviousSkill {
  scope: WritableScope;
  id: string;
  at: string;
}

interface Upload {
  bytes: Bytes;
  /** The ZIP's own name, and the folder in it if it holds several skills. */
  name: string;
  folder?: string;
  signal: AbortSignal;
}

/** Changes one tree, for somebody who may. A skill is checked whole before anything is replaced. */
export class Installer {
  readonly #tree: Tree;
  readonly #scope: WritableScope;
  readonly #catalog: () => Promise<Catalog>;
  readonly #room: Room;

  constructor(tree: Tree, scope: WritableScope, catalog: () => Promise<Catalog>, room: Room) {
    this.#room = room;
    this.#tree = tree;
    this.#scope = scope;
    this.#catalog = catalog;
  }

  /** From a folder, its SKILL.md or a ZIP in the namespace. */
  async register(files: Files, path: string, folder?: string): Promise<InstalledSkill> {
    const given = await files.find(path);
    const { signal } = files;
    const name = posix.basename(given.path);
    if (given.stat.type !== 'directory' && !isManifest(name)) {
      if (given.stat.size > LIMITS.skillZipBytes) throw zipTooLarge();
      return files.read(given, (file) =>
        this.upload({ bytes: file.read(0, file.stat.size), name, folder, signal }),
      );
    }
    const top = given.stat.type === 'directory' ? given.path : posix.dirname(given.path);
    const source = await files.find(posix.join(top, folder ?? ''));
    const bundle = await bundleOfFolder(source);
    // The copy must not carry a file out of a rule that denies it.
    const items = bundle.items.filter((item) => files.mayRead(posix.join(source.path, item.path)));
    return this.#install({ ...bundle, items }, signal);
  }

  upload({ bytes, signal, ...zip }: Upload): Promise<InstalledSkill> {
    return this.#tree.shelf.withScrap(async (file) => {
      await writeFile(file, bounded(bytes), { signal });
      return withZip({ ...zip, file }, (bundle) => this.#install(bundle, signal));
    });
  }

  async delete(id: string): Promise<void> {
    await this.#tree.change(id, async (before) => {
      if (!before.has(id)) throw noSuchSkill(id, [...before.keys()], ` in the scope ${this.#scope}`);
      await onShelf(id, () => this.#tree.shelf.remove(id));
    });
    this.#room.touch();
  }

  previous(): PreviousSkill[] {
    return this.#tree.shelf.previous().map((kept) => ({ scope: this.#scope, ...kept }));
  }

  /** Brings back the version that was last replaced or deleted. */
  restore(id: string): Promise<InstalledSkill> {
    return this.#put(id, async () => {
      if (!this.#tree.shelf.hasPrevious(id)) {
        const kept = `One is kept for ${LIMITS.trashDays} days after a skill is replaced or deleted.`;
        throw new BerthError(
          'not_found',
          `That skill has no earlier version in the scope ${this.#scope}. ${kept}`,
        );
      }
      await this.#tree.shelf.restore(id);
    });
  }

  #install({ name, items }: Bundle, signal: AbortSignal): Promise<InstalledSkill> {
    const bytes = items.reduce((sum, { size }) => sum + Math.max(size, LIMITS.diskEntryBytes), 0);
    return within(this.#room, bytes, () =>
      this.#tree.shelf.withScrap(async (staged) => {
        await stage(staged, items, signal);
        // The copy is what is judged, since the original may have changed while it was read.
        const found = await inspectOnHost(posix.dirname(staged), posix.basename(staged));
        if (found.problem) throw new BerthError('invalid_input', found.problem);
        const id = idOf(found.name) || idOf(name);
        if (!id) throw new BerthError('invalid_input', 'SKILL.md has no name. Add a name: line.');
        return this.#put(id, async () => {
          signal.throwIfAborted();
          await this.#tree.shelf.put(id, staged);
        });
      }),
    );
  }

  async #put(id: string, work: () => Promise<void>): Promise<InstalledSkill> {
    let replaced = false;
    await this.#tree.change(id, (before) => {
      replaced = before.has(id);
      if (!replaced && before.size >= LIMITS.skillsPerTree) {
        throw new BerthError('conflict', `This scope has ${LIMITS.skillsPerTree} skills. Delete some first.`);
      }
      return onShelf(id, work);
    });
    const skill = (await this.#catalog()).find(this.#scope, id);
    if (!skill) throw new BerthError('conflict', 'The skill was deleted as soon as it was installed.');
    return { ...skill, replaced };
  }
}

function onShelf(id: string, work: () => Promise<void>): Promise<void> {
  return at(childOf(HOME, id), () =>
    work().catch((error: unknown) => {
      if (!isFault(error, 'EPERM', 'EACCES')) throw error;
      const advice = 'An admin can chown it, in the data folder, to the account that runs Berth.';
      throw new BerthError('forbidden', `The folder of that skill is not Berth's to move. ${advice}`);
    }),
  );
}

async function* bounded(bytes: Bytes): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const piece of bytes) {
    size += piece.length;
    if (size > LIMITS.skillZipBytes) throw zipTooLarge();
    yield piece;
  }
}

function zipTooLarge(): BerthError {
  return new BerthError(
    'too_large',
    `The ZIP is over ${LIMITS.skillZipBytes / MIB} MiB. Zip the skill alone.`,
  );
}
