import { lchownSync, lstatSync, mkdirSync } from 'node:fs';

/** The ids that commands run under, and that own the users' files. */
export interface Owner {
  uid: number;
  gid: number;
}

// Not 1000, which on most hosts is a person who could then trace the agents' processes.
const UNPRIVILEGED: Owner = { uid: 7420, gid: 7420 };

export function agentOwner(): Owner {
  const uid = process.getuid?.();
  const gid = process.getgid?.();
  return uid && gid !== undefined ? { uid, gid } : UNPRIVILEGED;
}

/** Makes a folder that is to be mounted writable. */
export function makeOwnedFolder(path: string, owner: Owner): void {
  mkdirSync(path, { recursive: true });
  if (process.getuid?.() === 0 && lstatSync(path).uid !== owner.uid) lchownSync(path, owner.uid, owner.gid);
}
