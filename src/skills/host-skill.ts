import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { agentOwner } from '../core/owner.ts';
import { at } from '../files/faults.ts';
import { HostBackend } from '../files/host/backend.ts';
import { inside, type Place } from '../files/walk.ts';
import { HOME } from '../namespace/paths.ts';
import { checkContents, type Item, itemsIn } from './contents.ts';
import { inspect } from './inspect.ts';
import type { Found } from './skill.ts';

/** Reads and checks the skill in a folder of the host that no container can write to. */
export function inspectOnHost(parent: string, id: string): Promise<Found> {
  const root = placeOf(parent);
  return inspect(
    id,
    (...names) => reach(root, id, names.join('/')),
    (folder) => checkContents(itemsIn(folder)),
  );
}

export function itemsOnHost(folder: string): AsyncGenerator<Item> {
  return itemsIn(placeOf(folder));
}

function placeOf(parent: string): Place {
  return {
    area: { kind: 'mount', id: parent, at: HOME, source: parent, writable: false },
    backend: new HostBackend({ root: parent, owner: agentOwner() }),
    segments: [],
    // So that a problem names a file from the tree's top, wherever its reader has that mounted.
    path: HOME,
  };
}

/** Links are followed only inside the skill, since a container would find nothing beyond it. */
async function reach(root: Place, id: string, name: string): Promise<Place> {
  let path = posix.join(id, name);
  for (let links = 0; links < LIMITS.linksPerPath && `${path}/`.startsWith(`${id}/`); links++) {
    const place = inside(root, ...path.split('/').filter(Boolean));
    const target = (await at(place.path, () => place.backend.probe(place.segments)))?.stat.target;
    if (target === undefined) return place;
    if (posix.isAbsolute(target)) break;
    path = posix.join(posix.dirname(path), target);
  }
  const link = name || 'The folder';
  throw new BerthError('invalid_input', `${link} is a link that leaves the skill. Put a copy in its place.`);
}
