import { BerthError, type ErrorCode, systemCode } from '../core/errors.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import { quoted } from '../namespace/paths.ts';

const CHANGED = 'changed while it was being used. Look at it again, then retry.';
const FULL =
  'could not be written, because the disk is full. Nothing was changed. Delete files, empty the trash, and retry.';
const DENIED = 'is closed to Berth by its permissions.';

/** By the system's name for each failure, and a few of our own. Each message follows the path. */
const FAULTS = {
  ENOENT: ['not_found', 'does not exist. List its folder to see what is there.'],
  ENOTDIR: ['invalid_input', 'has a file where a folder is needed.'],
  EISDIR: ['invalid_input', 'is a folder, not a file. List it to see what is in it.'],
  EEXIST: ['conflict', 'already exists. Choose another name, or delete it first.'],
  ENOTEMPTY: ['conflict', 'is a folder that is not empty. Set recursive to delete all that is in it.'],
  ELOOP: ['conflict', CHANGED],
  ENAMETOOLONG: ['invalid_input', 'has a name that is too long for its disk.'],
  EINVAL: ['invalid_input', 'is not possible on its disk.'],
  EBUSY: ['conflict', 'is in use by the system, and cannot be moved or removed.'],
  EXDEV: ['conflict', 'is on another disk.'],
  EROFS: ['read_only', 'is on a read-only disk. Write somewhere in your home instead.'],
  EACCES: ['forbidden', DENIED],
  EPERM: ['forbidden', DENIED],
  ENOSPC: ['disk_full', FULL],
  EDQUOT: ['disk_full', FULL],
  SQLITE_FULL: ['disk_full', FULL],
  EFBIG: ['too_large', 'is larger than its disk allows.'],
  EIO: ['conflict', 'could not be reached: its disk reports an error. Tell an admin.'],
  stale: ['precondition_failed', 'has changed since it was read. Read it again, then retry.'],
  overtaken: [
    'conflict',
    'was copied, but part of it was written to meanwhile. That part is still in its old place; the rest has moved.',
  ],
  special: ['invalid_input', 'is a pipe, a socket or a device. Only regular files can be used.'],
  crowded: ['too_large', `holds more than ${LIMITS.folderEntries} entries. Use find in the shell.`],
  deep: ['too_large', `has folders more than ${LIMITS.folderDepth} levels deep. Use the shell for it.`],
  unplugged: ['not_found', 'is on a disk that is not connected. Tell an admin.'],
  notText: [
    'invalid_input',
    'would hold binary data, and memory takes only text. Keep the file in the home.',
  ],
  linkInMemory: [
    'invalid_input',
    'would be a link, and memory takes only text. Move the file that it points to.',
  ],
  longNote: [
    'too_large',
    `would be over ${LIMITS.noteBytes / MIB} MiB, the most for a note. Split it, or keep it in the home.`,
  ],
  badNoteName: [
    'invalid_input',
    `cannot be used in memory, where a path is UTF-8, at most ${LIMITS.notePathBytes} bytes and ${LIMITS.noteDepth} names. Choose another.`,
  ],
  memoryFull: [
    'too_large',
    `does not fit: a memory store holds ${LIMITS.memoryEntries} notes and ${LIMITS.memoryBytes / MIB} MiB. Delete some notes first.`,
  ],
} as const satisfies Record<string, [ErrorCode, string]>;

export type FaultCode = keyof typeof FAULTS;

/** A back end's failure. It names no path, since the back end knows only the host's. */
export class Fault extends Error {
  readonly code: FaultCode;

  constructor(code: FaultCode) {
    super(code);
    this.code = code;
  }
}

export function isFaultCode(code: string | undefined): code is FaultCode {
  return code !== undefined && Object.hasOwn(FAULTS, code);
}

export function isFault(error: unknown, ...codes: FaultCode[]): boolean {
  return codes.some((code) => code === systemCode(error));
}

export function faultAt(path: string, fault: FaultCode): BerthError {
  const [code, message] = FAULTS[fault];
  return new BerthError(
    code,
    `${quoted(path)} ${message}`,
    fault === 'EEXIST' ? { details: { exists: true } } : {},
  );
}

/** Runs a back end's work, and words its failure in terms of the path that the user knows. */
export async function at<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const code = systemCode(error);
    throw isFaultCode(code) ? faultAt(path, code) : error;
  }
}
