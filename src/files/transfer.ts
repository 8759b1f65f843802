import type { Stat } from './backend.ts';
import { at, Fault, faultAt, isFault } from './faults.ts';
import { HAS_DESCRIPTOR_PATHS } from './host/folder.ts';
import { inside, type Place, walk } from './walk.ts';

/** An entry, with the version that it had. A folder has none. */
type Seen = Place & { version?: string };

/**
 * Moves between two back ends. The original goes only once the copy is whole. On either side, only entries that
 * are still as they were copied are ever erased, so whatever somebody wrote there meanwhile stays.
 */
export async function transfer(from: Place, to: Place): Promise<void> {
  const copied: { original: Seen; copy: Seen }[] = [];
  try {
    const top = await copyOne(from, to);
    copied.push(top);
    if (top.original.version === undefined) {
      for await (const entry of walk(from)) copied.push(await copyOne(entry, inside(to, ...entry.trail)));
    }
  } catch (error) {
    for (const { copy } of copied.reverse()) await eraseIfUnchanged(copy).catch(() => undefined);
    throw error;
  }
  for (const { original } of copied.reverse()) await at(original.path, () => eraseIfUnchanged(original));
  if (await at(from.path, () => statOf(from))) throw faultAt(from.path, 'overtaken');
}

/** A rename fails between disks, and for a daemon that is not root on what `sudo` made. */
export async function renameOrCopy(rename: () => Promise<void>, from: Place, to: Place): Promise<void> {
  try {
    if (HAS_DESCRIPTOR_PATHS) return await rename();
  } catch (error) {
    if (!isFault(error, 'EXDEV', 'EACCES', 'EPERM')) throw error;
  }
  await transfer(from, to);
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

async function copyOne(from: Place, to: Place): Promise<{ original: Seen; copy: Seen }> {
  const stat = await at(from.path, () => statOf(from));
  if (!stat) throw faultAt(from.path, 'ENOENT');
  if (stat.type === 'other') throw faultAt(from.path, 'special');
  if (stat.type === 'directory') {
    // Always open to its owner, or a read-only folder could not be filled.
    await at(to.path, () => to.backend.makeFolder(to.segments, (stat.mode & 0o777) | 0o700));
    return { original: from, copy: to };
  }
  const { target } = stat;
  if (target !== undefined) {
    await at(to.path, () => to.backend.makeLink(to.segments, target));
    return { original: { ...from, version: stat.version }, copy: to };
  }

  const file = await at(from.path, () => from.backend.open(from.segments));
  try {
    const { version } = await at(to.path, () =>
      to.backend.write(to.segments, file.read(0, file.stat.size), {
        expect: null,
        like: file.stat,
        size: file.stat.size,
      }),
    );
    return { original: { ...from, version: file.stat.version }, copy: { ...to, version } };
  } finally {
    await file.close();
  }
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

async function eraseIfUnchanged(place: Seen): Promise<void> {
  const now = await statOf(place);
  // Seen with no version, it was a folder, or a link just made. A file there now is somebody's own.
  const same = place.version === undefined ? now?.type !== 'file' : now?.version === place.version;
  if (!same) return;
  await eraseIfPresent(place).catch((error: unknown) => {
    if (!isFault(error, 'ENOTEMPTY')) throw error;
  });
}
