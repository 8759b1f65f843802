import { constants, mkdirSync } from 'node:fs';
import { lchown, rmdir, symlink, unlink } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { KIB, LIMITS, MIB } from '../../core/limits.ts';
import type { Owner } from '../../core/owner.ts';
import type { Backend, Bytes, EntryType, OpenFile, Stat, WriteOptions } from '../backend.ts';
import { Fault } from '../faults.ts';
import { Folder, toStat, typeOf } from './folder.ts';
import { openLinkedRoot } from './linked-root.ts';
import { nameFromBytes, nameToBytes } from './names.ts';
import { replace } from './replace.ts';
import {
  fsync,
  ftruncate,
  IMMEDIATE,
  PATIENT,
  readInto,
  type SystemCalls,
  writeAll,
} from './system-calls.ts';

const { O_RDONLY, O_WRONLY, O_APPEND, O_CREAT } = constants;
const SMALL_READ_BYTES = 64 * KIB;

export interface HostOptions {
  root: string;
  /** A directory of the host's own. New files there belong to their folder's owner. */
  linked?: boolean;
  /** Out of the container's sight. Without it, an unfinished write lies beside its file. */
  staging?: string;
  owner: Owner;
  signal?: AbortSignal;
}

/** A folder of the host, reached by descriptor from its root. */
export class HostBackend implements Backend {
  readonly #options: HostOptions;
  readonly #io: SystemCalls;
  readonly #owner: Owner | undefined;

  constructor(options: HostOptions) {
    this.#options = options;
    this.#io = options.linked ? PATIENT : IMMEDIATE;
    this.#owner = options.linked ? undefined : options.owner;
  }

  async probe(path: string[]): ReturnType<Backend['probe']> {
    let folder = await this.#root();
    try {
      for (const [index, name] of path.entries()) {
        const stat = await folder.stat(name);
        if (!stat) return undefined;
        if (stat.type === 'symlink' || index === path.length - 1) return { depth: index + 1, stat };
        if (stat.type !== 'directory') throw new Fault('ENOTDIR');
        folder = await step(folder, folder.enter(name));
      }
      return { depth: 0, stat: toStat(await this.#io.fstat(folder.fd, { bigint: true })) };
    } finally {
      await folder.close();
    }
  }

  async open(path: string[]): Promise<OpenFile> {
    const io = this.#io;
    const { fd, stats } = await this.#inParent(path, (folder, name) => folder.openFile(name, O_RDONLY));
    let reading: Promise<unknown> = Promise.resolve();
    let open = true;
    return {
      stat: toStat(stats),
      async *read(start, end, { reuse = false } = {}) {
        let kept: Buffer | undefined;
        // Small at first, since most readers want one page; then large, for speed.
        for (let position = start; position < end; ) {
          if (!open) throw new Error('The file was closed while it was being read.');
          const small = position === start;
          const size = Math.min(end - position, small ? SMALL_READ_BYTES : reuse ? MIB : MIB / 4);
          const piece = kept?.subarray(0, size) ?? Buffer.allocUnsafe(size);
          if (reuse && !small) kept ??= piece;
          const read = Promise.resolve(
            small ? io.readSmall(fd, piece, position) : readInto(fd, piece, position),
          );
          reading = read.catch(() => undefined);
          const length = await read;
          if (length === 0) return;
          position += length;
          yield piece.subarray(0, length);
        }
      },
      async close() {
        if (!open) return;
        open = false;
        // The number is reused at once, and a read still under way would then be of somebody else's file.
        await reading;
        await io.close(fd);
      },
    };
  }

  list(path: string[]): ReturnType<Backend['list']> {
    return this.#in(path, async (folder) => {
      const entries: { name: string; type: EntryType }[] = [];
      const listing = await this.#io.opendir(folder.path);
      try {
        for (;;) {
          // A wait for each name would cost more than reading it.
          const next = listing.read();
          const entry = next instanceof Promise ? await next : next;
          if (!entry) return entries;
          const name = /^\p{ASCII}*$/u.test(entry.name)
            ? entry.name
            : nameFromBytes(Buffer.from(entry.name, 'latin1'));
          if (entries.push({ name, type: typeOf(entry) }) > LIMITS.folderEntries) throw new Fault('crowded');
          if (entries.length % 1024 === 0) await nextTurn();
        }
      } finally {
        await listing.close();
      }
    });
  }

  stat(path: string[], names: string[]): Promise<(Stat | undefined)[]> {
    return this.#in(path, async (folder) => {
      const stats = [];
      for (const name of names) if (stats.push(await folder.stat(name)) % 256 === 0) await nextTurn();
      return stats;
    });
  }

  write(path: string[], bytes: Bytes, options: WriteOptions = {}): Promise<Stat> {
    return this.#inNewParent(path, async (folder, name) => {
      const { staging: place, signal } = this.#options;
      if (place) mkdirSync(place, { recursive: true });
      const staging = place ? await Folder.root(this.#io, place) : folder;
      try {
        return await replace({ ...options, folder, name, staging, owner: this.#owner, signal }, bytes);
      } finally {
        if (staging !== folder) await staging.close();
      }
    });
  }

  append(path: string[], bytes: Buffer): Promise<Stat> {
    return this.#inNewParent(path, async (folder, name) => {
      const isNew = !(await folder.lstat(name));
      // In place, so that a large log is not copied and a program that has it open keeps writing to it.
      const { fd, stats } = await folder.openFile(name, O_WRONLY | O_APPEND | O_CREAT);
      try {
        if (isNew) await folder.handOver(fd, this.#owner);
        await writeAll(fd, bytes);
        await fsync(fd);
        return toStat(await this.#io.fstat(fd, { bigint: true }));
      } catch (error) {
        await ftruncate(fd, Number(stats.size));
        throw error;
      } finally {
        await this.#io.close(fd);
      }
    });
  }

  makeFolder(path: string[], mode?: number): Promise<void> {
    return this.#inNewParent(path, async (folder, name) =>
      (await folder.enterOrMake(name, this.#owner, mode)).close(),
    );
  }

  makeLink(path: string[], target: string): Promise<void> {
    return this.#inNewParent(path, async (folder, name) => {
      await symlink(nameToBytes(target), folder.at(name));
      const owner = await folder.newOwner(this.#owner);
      if (owner) await lchown(folder.at(name), owner.uid, owner.gid).catch(() => undefined);
    });
  }

  /** Also into another folder of the host, which fails with EXDEV if that is on another disk. */
  rename(from: string[], to: string[], into: HostBackend = this): Promise<void> {
    return this.#inParent(from, (source, oldName) =>
      into.#inNewParent(to, async (destination, newName) => {
        if (await destination.lstat(newName)) throw new Fault('EEXIST');
        this.#options.signal?.throwIfAborted();
        await (into.#options.linked ? PATIENT : this.#io).rename(source.at(oldName), destination.at(newName));
      }),
    );
  }

  erase(path: string[]): Promise<void> {
    return this.#inParent(path, async (folder, name) => {
      await ((await folder.lstat(name))?.isDirectory() ? rmdir : unlink)(folder.at(name));
    });
  }

  async #root(): Promise<Folder> {
    const { root, linked, signal } = this.#options;
    signal?.throwIfAborted();
    return linked ? openLinkedRoot(this.#io, root) : Folder.root(this.#io, root);
  }

  async #in<T>(path: string[], work: (folder: Folder) => Promise<T>, make = false): Promise<T> {
    let folder = await this.#root();
    try {
      for (const name of path) {
        folder = await step(folder, make ? folder.enterOrMake(name, this.#owner) : folder.enter(name));
      }
      return await work(folder);
    } finally {
      await folder.close();
    }
  }

  async #inParent<T>(
    path: string[],
    work: (folder: Folder, name: string) => Promise<T>,
    make = false,
  ): Promise<T> {
    const name = path.at(-1);
    if (name === undefined) throw new Fault('EISDIR');
    return this.#in(path.slice(0, -1), (folder) => work(folder, name), make);
  }

  #inNewParent<T>(path: string[], work: (folder: Folder, name: string) => Promise<T>): Promise<T> {
    return this.#inParent(path, work, true);
  }
}

/** Closes `from` only once the next folder is open, so that its holder always has exactly one to close. */
async function step(from: Folder, opening: Promise<Folder>): Promise<Folder> {
  const next = await opening;
  await from.close();
  return next;
}
