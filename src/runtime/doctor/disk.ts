import { statfs } from 'node:fs/promises';
import { LIMITS } from '../../core/limits.ts';
import { formatSize } from '../../core/sizes.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';

export interface Space {
  free_bytes: number;
  size_bytes: number;
  /** Null on a file system that makes them as it goes, such as btrfs. */
  free_inodes: number | null;
}

const MAKE_ROOM =
  'free some: `berth disk` shows who has what, and trash/ in the data folder can go. Or move that folder to a larger disk.';

export async function spaceAt(folder: string): Promise<Space> {
  const { bsize, bavail, blocks, files, ffree } = await statfs(folder);
  return { free_bytes: bavail * bsize, size_bytes: blocks * bsize, free_inodes: files > 0 ? ffree : null };
}

export function judgeSpace(
  { free_bytes, size_bytes, free_inodes }: Space,
  where: string,
  fix: string,
): Verdict {
  if (size_bytes === 0)
    return warning(`The file system does not say how much room it has for ${where}.`, 'watch it yourself.');
  const detail = `${formatSize(free_bytes)} of ${formatSize(size_bytes)} free for ${where}.`;
  if (free_bytes < LIMITS.fullDiskBytes) return failure(`Only ${detail}`, fix);
  if (free_inodes !== null && free_inodes < LIMITS.lowInodes) {
    const judge = free_inodes === 0 ? failure : warning;
    return judge(`${detail} But there is room for only ${free_inodes} more files.`, fix);
  }
  return free_bytes < LIMITS.lowDiskBytes ? warning(`Only ${detail}`, fix) : ok(detail);
}

export function judgeDataSpace(space: Space): Verdict {
  return judgeSpace(space, 'the data folder', MAKE_ROOM);
}

export function judgeReserve({ low, reserve }: { low: boolean; reserve: number }): Verdict | undefined {
  return low
    ? failure(
        `The disk is down to its reserve of ${formatSize(reserve)}, so members cannot write.`,
        MAKE_ROOM,
      )
    : undefined;
}
