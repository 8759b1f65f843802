import { systemCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { Fault } from '../faults.ts';
import { Folder } from './folder.ts';
import type { SystemCalls } from './system-calls.ts';

/** What a missing directory gives, and a mount whose NAS or FUSE program has gone. */
const GONE: unknown[] = ['ENOENT', 'ENODEV', 'ENOTCONN', 'EHOSTDOWN', 'ESTALE'];

/** By directory, until the system answers. One that is overdue has already failed, and so fails all who come. */
const asking = new Map<string, Promise<Folder>>();

/**
 * Opens a linked directory, one call at a time. A call to a silent NAS keeps one of Node's four file threads for
 * as long as the silence lasts, so four of them would stop everybody's writes and downloads.
 */
export async function openLinkedRoot(io: SystemCalls, path: string): Promise<Folder> {
  while (asking.has(path)) await asking.get(path);
  const answer = new Promise<Folder>((resolve, reject) => {
    let overdue = false;
    const timer = setTimeout(() => {
      overdue = true;
      reject(new Fault('unplugged'));
    }, LIMITS.linkedDiskSeconds * 1000);
    Folder.root(io, path)
      .finally(() => {
        clearTimeout(timer);
        asking.delete(path);
      })
      .then((folder) => (overdue ? folder.close() : resolve(folder)))
      .catch((error: unknown) => reject(GONE.includes(systemCode(error)) ? new Fault('unplugged') : error));
  });
  asking.set(path, answer);
  return answer;
}
