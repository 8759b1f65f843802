import { BerthError } from '../core/errors.ts';
import { formatSize } from '../core/sizes.ts';
import type { Payer } from './payers.ts';
import type { BoxSpace } from './volume.ts';

const WAY_OUT = 'Delete what is not needed, with delete_file or rm';

export function overLimit(payer: Payer, limit: number, used: number, wanted: number): BerthError {
  const message = `There is no room for this write, so nothing was changed. ${limitWords(payer, limit, used)}`;
  return new BerthError('disk_limit', message, {
    details: { kind: payer.kind, name: payer.name, limit, used, wanted },
  });
}

export function inReserve(box: BoxSpace): BerthError {
  const message = `There is no room for this write, so nothing was changed. ${reserveWords(box)}`;
  return new BerthError('disk_full', message, { details: { free: box.free, reserve: box.reserve } });
}

export function noRoomForProject(heir: string): BerthError {
  return new BerthError(
    'disk_limit',
    `This project does not fit within the disk limit of ${heir}, so it was not handed over. ` +
      'Make it smaller, or ask an admin to give it a limit of its own with berth disk limit.',
  );
}

export function limitWords({ kind, name }: Payer, limit: number, used: number): string {
  const whose = {
    user: `${name}, which covers their home, packages, /tmp and own projects,`,
    folder: `the shared folder ${JSON.stringify(name)}`,
    project: `the project ${name}`,
  }[kind];
  return (
    `The disk limit of ${whose} is ${formatSize(limit)}, and ${formatSize(used)} is in use. ` +
    `${WAY_OUT}, or ask an admin to raise the limit with berth disk limit.`
  );
}

export function reserveWords({ free, reserve }: BoxSpace): string {
  const left =
    free < reserve ? `${formatSize(free)} is free` : `${formatSize(free)} is free, or too few inodes`;
  return (
    `The box's disk is nearly full: ${left}, and Berth keeps a reserve of ${formatSize(reserve)} ` +
    `for its databases. ${WAY_OUT}, or ask an admin to free some space.`
  );
}
