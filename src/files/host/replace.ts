import { type BigIntStats, constants } from 'node:fs';
import { access, unlink } from 'node:fs/promises';
import { newId } from '../../core/ids.ts';
import type { Owner } from '../../core/owner.ts';
import type { Bytes, Stat, WriteOptions } from '../backend.ts';
import { Fault } from '../faults.ts';
import { type Folder, toStat } from './folder.ts';
import { fchmod, fchown, fsync, futimes, writeAll } from './system-calls.ts';

const { O_WRONLY, O_CREAT, O_EXCL, W_OK } = constants;

export interface Replacement extends WriteOptions {
  folder: Folder;
  name: string;
  /** Where the new content lies until it is whole. On the same disk as `folder`. */
  staging: Folder;
  owner: Owner | undefined;
  signal: AbortSignal | undefined;
}

/** Writes a file beside its place and renames it in. A lack of permission shows before `bytes` is touched. */
export async function replace(job: Replacement, bytes: Bytes): Promise<Stat> {
  const { folder, name, staging, like } = job;
  await access(folder.path, W_OK);
  const old = await check(job);
  const temporary = `.berth-${newId()}.tmp`;
  const { fd, stats } = await staging.openFile(temporary, O_WRONLY | O_CREAT | O_EXCL);
  try {
    if (!old) await folder.handOver(fd, job.owner);
    else if (old.uid !== stats.uid || old.gid !== stats.gid)
      await fchown(fd, Number(old.uid), Number(old.gid));

    for await (const piece of bytes) {
      job.signal?.throwIfAborted();
      await writeAll(fd, piece);
    }
    // After the writes, which would clear a set-id bit. A copy never gets one.
    const mode = old ? Number(old.mode) & 0o7777 : like && like.mode & 0o777;
    if (mode !== undefined && mode !== (Number(stats.mode) & 0o7777)) await fchmod(fd, mode);
    if (like) await futimes(fd, new Date(), new Date(like.modifiedMs));
    await fsync(fd);

    await check(job);
    job.signal?.throwIfAborted();
    await folder.io.rename(staging.at(temporary), folder.at(name));
    await fsync(folder.fd).catch(() => undefined);
    return toStat(await folder.io.fstat(fd, { bigint: true }));
  } catch (error) {
    await unlink(staging.at(temporary)).catch(() => undefined);
    throw error;
  } finally {
    await folder.io.close(fd);
  }
}

async function check({ folder, name, expect }: Replacement): Promise<BigIntStats | undefined> {
  const old = await folder.lstat(name);
  if (old?.isSymbolicLink()) throw new Fault('ELOOP');
  if (old && !old.isFile()) throw new Fault(old.isDirectory() ? 'EISDIR' : 'special');
  if (expect !== undefined && expect !== (old ? toStat(old).version : null)) throw new Fault('stale');
  return old;
}
