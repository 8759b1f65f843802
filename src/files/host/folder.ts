import { type BigIntStats, constants } from 'node:fs';
import type { Owner } from '../../core/owner.ts';
import type { EntryType, Stat } from '../backend.ts';
import { Fault, isFault } from '../faults.ts';
import { nameFromBytes, nameToBytes } from './names.ts';
import { fchown, type SystemCalls } from './system-calls.ts';

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_NOCTTY } = constants;

export const HAS_DESCRIPTOR_PATHS = process.platform === 'linux';
export const BLOCK_BYTES = 512;

/**
 * An open directory. Everything in it is reached through its descriptor, one name at a time and never through
 * a link, so a container that swaps a folder for a link meanwhile cannot lead the daemon anywhere.
 */
export class Folder {
  readonly io: SystemCalls;
  readonly fd: number;
  readonly path: string;

  private constructor(io: SystemCalls, fd: number, plainPath: string) {
    this.io = io;
    this.fd = fd;
    // Without /proc this class serves only folders that no container has mounted.
    this.path = HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${fd}` : plainPath;
  }

  static async root(io: SystemCalls, path: string): Promise<Folder> {
    return new Folder(io, await io.open(path, O_RDONLY | O_DIRECTORY), path);
  }

  at(name: string): string | Buffer {
    if (name === '' || name === '.' || name === '..' || name.includes('/')) throw new Fault('EINVAL');
    return nameToBytes(`${this.path}/${name}`);
  }

  async enter(name: string): Promise<Folder> {
    const path = this.at(name);
    return new Folder(this.io, await this.io.open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW), String(path));
  }

  async enterOrMake(name: string, owner: Owner | undefined, mode = 0o755): Promise<Folder> {
    try {
      return await this.enter(name);
    } catch (error) {
      if (!isFault(error, 'ENOENT')) throw error;
    }
    try {
      await this.io.mkdir(this.at(name), mode);
    } catch (error) {
      if (!isFault(error, 'EEXIST')) throw error;
    }
    const made = await this.enter(name);
    await this.handOver(made.fd, owner);
    return made;
  }

  /** Opens a regular file. O_NONBLOCK, because opening a FIFO would otherwise wait for ever. */
  async openFile(name: string, flags: number): Promise<{ fd: number; stats: BigIntStats }> {
    const fd = await this.io.open(this.at(name), flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0o644);
    try {
      const stats = await this.io.fstat(fd, { bigint: true });
      if (stats.isFile()) return { fd, stats };
      throw new Fault(stats.isDirectory() ? 'EISDIR' : 'special');
    } catch (error) {
      await this.io.close(fd);
      throw error;
    }
  }

  async lstat(name: string): Promise<BigIntStats | undefined> {
    try {
      return await this.io.lstat(this.at(name), { bigint: true });
    } catch (error) {
      if (isFault(error, 'ENOENT')) return undefined;
      throw error;
    }
  }

  async stat(name: string): Promise<Stat | undefined> {
    const stats = await this.lstat(name);
    if (!stats?.isSymbolicLink()) return stats && toStat(stats);
    try {
      return { ...toStat(stats), target: nameFromBytes(await this.io.readlink(this.at(name), 'buffer')) };
    } catch (error) {
      if (isFault(error, 'ENOENT', 'EINVAL')) return undefined;
      throw error;
    }
  }

  /** Who should own something new in here: `owner`, or with none, whoever owns this folder. */
  async newOwner(owner: Owner | undefined): Promise<Owner | undefined> {
    if (process.getuid?.() !== 0) return undefined;
    if (owner) return owner;
    const { uid, gid } = await this.io.fstat(this.fd, { bigint: true });
    return { uid: Number(uid), gid: Number(gid) };
  }

  async handOver(fd: number, owner: Owner | undefined): Promise<void> {
    const next = await this.newOwner(owner);
    // A NAS or a FAT disk may refuse, and then decides the owner itself.
    if (next) await fchown(fd, next.uid, next.gid).catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.io.close(this.fd);
  }
}

export function typeOf(entry: Pick<BigIntStats, 'isFile' | 'isDirectory' | 'isSymbolicLink'>): EntryType {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  return entry.isSymbolicLink() ? 'symlink' : 'other';
}

export function toStat(stats: BigIntStats): Stat {
  return {
    type: typeOf(stats),
    size: Number(stats.size),
    allocated: Number(stats.blocks) * BLOCK_BYTES,
    modifiedMs: Number(stats.mtimeMs),
    mode: Number(stats.mode) & 0o7777,
    // The guest spells it the same way, so a version holds whichever side reads it.
    version: [stats.ino, stats.size, stats.mtimeNs].map((part) => part.toString(16)).join('-'),
  };
}
