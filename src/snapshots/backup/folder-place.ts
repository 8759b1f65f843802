import { existsSync, mkdirSync, readdirSync, realpathSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { DataFolder } from '../../core/data-folder.ts';
import { BerthError, systemCode } from '../../core/errors.ts';
import { isWithin } from '../../namespace/paths.ts';
import type { Place } from '../restic/repository.ts';

const TMPFS = 0x01021994;

/** Readies a folder for its first backup. Its parent must exist, or a disk that is not plugged in would be made up. */
export function prepareFolder({ kind, address }: Place, data: DataFolder): void {
  if (kind !== 'folder') return;
  const refuse = (why: string): BerthError => new BerthError('invalid_input', `${address} ${why}`);
  if (!existsSync(dirname(address))) throw refuse('is in a folder that does not exist. Is its disk mounted?');
  if (isWithin(realpathSync(existsSync(address) ? address : dirname(address)), data.root))
    throw refuse('is inside the data folder. Choose a place on another disk.');
  try {
    mkdirSync(address, { recursive: true, mode: 0o700 });
    const names = readdirSync(address).filter((name) => name !== 'lost+found' && !name.startsWith('.'));
    if (names.length > 0 && !isRepository(address))
      throw refuse('has other files in it. Choose an empty or a new folder.');
  } catch (error) {
    throw systemCode(error) ? refuse(`cannot be used by Berth's account (${systemCode(error)}).`) : error;
  }
}

export function requireFolder({ kind, address }: Place): void {
  if (kind === 'folder' && !isRepository(address))
    throw new BerthError(
      'not_found',
      `There is no repository in ${address} that Berth's account can read. Is its disk mounted?`,
    );
}

/** A folder on the data folder's own file system would be lost along with it, and one in memory, as /tmp often is, sooner. */
export function isOffBox({ kind, address }: Place, data: DataFolder): boolean {
  if (kind !== 'folder') return true;
  return statSync(address).dev !== statSync(data.root).dev && statfsSync(address).type !== TMPFS;
}

function isRepository(folder: string): boolean {
  return ['config', 'keys'].every((name) => existsSync(join(folder, name)));
}
