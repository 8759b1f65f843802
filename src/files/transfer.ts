import type { Stat } from './backend.ts';
import { at, Fault, faultAt, isFault } from './faults.ts';
import { inside, type Place, walk } from './walk.ts';

interface Copied {
  from: Place;
  to: Place;
  stat: Stat;
}

/**
 * Moves between two back ends. The original goes only once the copy is whole, and then only those entries that
 * are still as they were copied, so whatever somebody wrote there meanwhile stays.
 */
export async function transfer(from: Place, to: Place): Promise<void> {
  const copied: Copied[] = [];
  try {
    const { type } = await copyOne(from, to, copied);
    if (type === 'directory') {
      for await (const entry of walk(from)) await copyOne(entry, inside(to, ...entry.trail), copied);
    }
  } catch (error) {
    for (const { to } of copied.reverse()) await to.backend.erase(to.segments).catch(() => undefined);
    throw error;
  }
  for (const { from, stat } of copied.reverse()) {
    await at(from.path, async () => {
      if (stat.type === 'directory' || (await statOf(from))?.version === stat.version)
        await eraseIfEmpty(from);
    });
  }
}

/** Removes a tree for good, deepest first. */
export async function eraseTree(place: Place): Promise<void> {
  if (place.backend.eraseTree) return place.backend.eraseTree(place.segments);
  const folders = [place];
  if ((await statOf(place))?.type === 'directory') {
    for await (const entry of walk(place)) {
      if (entry.type === 'directory') folders.push(entry);
      else await at(entry.path, () => eraseIfPresent(entry));
    }
  }
  for (const folder of folders.reverse()) await at(folder.path, () => eraseIfPresent(folder));
}

async function copyOne(from: Place, to: Place, copied: Copied[]): Promise<Stat> {
  const stat = await at(from.path, () => statOf(from));
  if (!stat) throw faultAt(from.path, 'ENOENT');
  if (stat.type === 'other') throw faultAt(from.path, 'special');

  const file = stat.type === 'file' ? await at(from.path, () => from.backend.open(from.segments)) : undefined;
  try {
    await at(to.path, async () => {
      if (file)
        await to.backend.write(to.segments, file.read(0, file.stat.size), { expect: null, like: file.stat });
      else if (stat.target !== undefined) await to.backend.makeLink(to.segments, stat.target);
      // Always open to its owner, or a read-only folder could not be filled.
      else await to.backend.makeFolder(to.segments, (stat.mode & 0o777) | 0o700);
    });
  } finally {
    await file?.close();
  }
  copied.push({ from, to, stat: file?.stat ?? stat });
  return stat;
}

async function statOf({ backend, segments }: Place): Promise<Stat | undefined> {
  const found = await backend.probe(segments);
  if (found && found.depth !== segments.length) throw new Fault('ELOOP');
  return found?.stat;
}

async function eraseIfPresent({ backend, segments }: Place): Promise<void> {
  await backend.erase(segments).catch((error: unknown) => {
    if (!isFault(error, 'ENOENT')) throw error;
  });
}

async function eraseIfEmpty(place: Place): Promise<void> {
  await eraseIfPresent(place).catch((error: unknown) => {
    if (!isFault(error, 'ENOTEMPTY')) throw error;
  });
}
